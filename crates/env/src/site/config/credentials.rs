//! A site's login and headers, with their secrets read from the environment.

use base64::prelude::{BASE64_STANDARD, Engine};
use coact_base::error::{Error, Result};
use coact_base::files::variable;
use reqwest::header::{HeaderName, HeaderValue};

use super::SiteConfig;
use crate::site::login::{Form, Login, Method, Proof};

impl SiteConfig {
    /// The configured login, completed by its profile's where it has the usual form.
    pub(crate) fn login(&self, site: &str) -> Result<Option<Login>> {
        let usual = self.known.and_then(|profile| profile.login.clone());
        let Some(own) = self.login.clone().or(usual.clone()) else { return Ok(None) };
        if let Some(file) = &own.storage_state {
            let proof = own.check_page.map(|page| Proof { page, text: own.check_text.unwrap_or_default() });
            return Ok(Some(Login { method: Method::Saved(self.folder.join(file)), proof }));
        }
        let usual = usual.filter(|usual| own.page.is_none() || own.page == usual.page).unwrap_or_default();
        let missing = |key: &str| {
            Error::new(format!("the login for {site} has no `{key}`"), format!("add it under [sites.{site}.login]"))
        };
        let from_variable = own.password_env.as_deref().map(|name| secret(name, &format!("the password for {site}")));
        let username = own.username.or(usual.username).ok_or_else(|| missing("username"))?;
        let check_page = own.check_page.or(usual.check_page).ok_or_else(|| missing("check_page"))?;
        let text = own.check_text.or(usual.check_text).unwrap_or_default();
        let proof = Some(Proof { page: check_page.replace("{username}", &username), text });
        let page = own.page.or(usual.page).ok_or_else(|| missing("page"))?;
        let password = from_variable.transpose()?.or(own.password).or(usual.password);
        let form = Form {
            page,
            username,
            password: password.ok_or_else(|| missing("password"))?.into(),
            locators: [
                own.username_field.or(usual.username_field),
                own.password_field.or(usual.password_field),
                own.submit.or(usual.submit),
                own.next,
            ],
            then: own.then,
        };
        Ok(Some(Login { method: Method::Form(Box::new(form)), proof }))
    }

    pub(super) fn all_headers(&self, site: &str) -> Result<Vec<(String, String)>> {
        let mut headers = Vec::from_iter(self.headers.clone());
        for (name, variable) in &self.headers_env {
            headers.push((name.clone(), secret(variable, &format!("the header {name} for {site}"))?));
        }
        if let Some((account, password)) = self.basic_auth.as_ref().zip(self.basic_password(site)?) {
            let encoded = BASE64_STANDARD.encode(format!("{}:{password}", account.username));
            headers.push(("Authorization".to_owned(), format!("Basic {encoded}")));
        }
        match headers
            .iter()
            .find(|(name, value)| HeaderName::try_from(name).is_err() || HeaderValue::try_from(value).is_err())
        {
            Some((name, _)) => Err(Error::new(
                format!("the header `{name}` of {site} cannot be sent"),
                "use a name with no space or colon, and a value of one line",
            )),
            None => Ok(headers),
        }
    }

    /// What must not be written, each after a label of its own. A header counts unless it only says what the browser is.
    pub(crate) fn secrets(&self, site: &str) -> Vec<(String, String)> {
        let logins = self.login.iter().chain(self.known.and_then(|profile| profile.login.as_ref()));
        let mut passwords =
            logins.filter_map(|login| login.password_env.as_deref().and_then(variable).or(login.password.clone()));
        let of_login = passwords.next().map(|password| (site.to_owned(), password));
        let basic = self.basic_password(site).ok().flatten().map(|password| (format!("{site}.basic_auth"), password));
        let is_key = |(name, _): &(String, String)| {
            !["accept", "user-agent"].iter().any(|plain| name.to_lowercase().starts_with(plain))
        };
        let of_headers = self.all_headers(site).unwrap_or_default().into_iter().filter(is_key);
        let without_scheme = |value: String| value.rsplit(' ').next().unwrap_or_default().to_owned();
        of_login
            .into_iter()
            .chain(basic)
            .chain(of_headers.map(|(name, value)| (format!("{site}.{name}"), without_scheme(value))))
            .collect()
    }

    /// The names of those that hold its secrets.
    pub fn secret_variables(&self) -> impl Iterator<Item = &String> {
        let of_login = self.login.iter().flat_map(|login| &login.password_env);
        let of_account = self.basic_auth.iter().flat_map(|account| &account.password_env);
        of_login.chain(of_account).chain(self.headers_env.values())
    }

    pub fn needs_variable(&self, name: &String) -> bool {
        self.secret_variables().chain(&self.pass_env).any(|own| own == name)
    }

    fn basic_password(&self, site: &str) -> Result<Option<String>> {
        let Some(account) = &self.basic_auth else { return Ok(None) };
        let missing =
            || Error::new(format!("the `basic_auth` of {site} has no password"), "add `password` or `password_env`");
        let from_variable =
            account.password_env.as_deref().map(|name| secret(name, &format!("the password for {site}")));
        from_variable.transpose()?.or(account.password.clone()).ok_or_else(missing).map(Some)
    }
}

fn secret(name: &str, meaning: &str) -> Result<String> {
    variable(name).ok_or_else(|| Error::new(format!("{name} is not set"), format!("set it to {meaning}")))
}
