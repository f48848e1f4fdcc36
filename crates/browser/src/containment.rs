//! The proxy settings that keep a browser to what is in its reach, and lead it to its own copies of the sites.

use coact_base::door::Door;

use super::Setting;
use super::reach::NOWHERE;

pub(super) struct Containment {
    pub(super) proxy: String,
    /// The addresses that skip it.
    pub(super) bypass: String,
    _door: Option<Door>,
}

impl Containment {
    pub(super) fn of(Setting { reach, routes, .. }: &Setting) -> std::io::Result<Self> {
        if routes.is_empty() {
            return Ok(Self { proxy: format!("http://{NOWHERE}"), bypass: reach.proxy_bypass(), _door: None });
        }
        // Nothing skips it, or an allowed `localhost` would lead past a site's route to whatever has its port.
        let (reach, routes) = (reach.clone(), routes.clone());
        let door = Door::open(move |wanted| match routes.get(wanted) {
            Some(copy) => Some(copy.to_string()),
            None => reach.has_host_of(&format!("http://{wanted}")).then(|| wanted.to_owned()),
        })?;
        Ok(Self { proxy: format!("socks5://{}", door.address), bypass: "<-loopback>".to_owned(), _door: Some(door) })
    }
}
