//! Logs in to a site, and checks that a session still holds.

mod form;
mod proof;
mod signed_in;

use std::path::PathBuf;

pub(crate) use form::Form;
pub(crate) use proof::{LoggedOut, Proof};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
pub(crate) use signed_in::SignedIn;

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LoginConfig {
    /// The path of the login form.
    pub(crate) page: Option<String>,
    /// The account.
    pub(crate) username: Option<String>,
    /// Its password.
    #[serde(skip_serializing)]
    pub(crate) password: Option<String>,
    /// Or the variable that holds the password.
    pub(crate) password_env: Option<String>,
    /// `label=Email`, `placeholder=user name` or a CSS selector; by default the text field before the password.
    pub(crate) username_field: Option<String>,
    /// The same for the password; by default the password field.
    pub(crate) password_field: Option<String>,
    /// `button=Sign in` or a CSS selector; by default the form's submit button.
    pub(crate) submit: Option<String>,
    /// A page that redirects, fails or lacks `check_text` when nobody is logged in.
    pub(crate) check_page: Option<String>,
    /// Text that only a logged-in user sees there.
    pub(crate) check_text: Option<String>,
    /// The button of a page that asks for the user name alone.
    #[serde(skip_serializing)]
    pub(crate) next: Option<String>,
    /// Buttons to press after the password.
    #[serde(skip_serializing)]
    pub(crate) then: Vec<String>,
    /// In place of a form, a file in which Playwright has saved a session. `check_page` is then optional.
    #[serde(skip_serializing)]
    pub(crate) storage_state: Option<PathBuf>,
}

pub(crate) struct Login {
    pub(crate) method: Method,
    /// Only a saved session may have none.
    pub(crate) proof: Option<Proof>,
}

pub(crate) enum Method {
    Form(Box<Form>),
    Saved(PathBuf),
}

impl Login {
    /// The user name and the password.
    pub(crate) fn credentials(&self) -> Option<(String, String)> {
        let Method::Form(form) = &self.method else { return None };
        Some((form.username.clone(), form.password.expose_secret().to_owned()))
    }
}
