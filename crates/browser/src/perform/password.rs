//! Notices what goes into a password field.

use serde::Deserialize;

use crate::devtools::runtime::{CallFunctionOn, DescribeNode};
use crate::passwords::Password;
use crate::session::{Session, Setback};

const FIND: &str = concat!(
    "function () { return (",
    include_str!("../scripts/find_password.js"),
    ")(this, ",
    include_str!("../scripts/is_password.js"),
    ") }"
);
const READ: &str = "function () { return { name: this.name || this.id, value: this.value } }";
/// Of frames and closed shadow trees inside each other.
const MAX_DEPTH: usize = 16;

impl Session {
    /// Each text that has been typed into a password field, and what that field then held. Where a password was typed
    /// with an action for each key, that is each of its beginnings.
    pub fn typed_passwords(&self) -> Vec<String> {
        let mut typed = Vec::from_iter(self.activity.borrow().passwords.iter().map(|password| password.value.clone()));
        typed.sort();
        typed.dedup();
        typed
    }

    /// Does the `typing`, which puts `text` or the clipboard where the focus is.
    pub(super) async fn minding_passwords(
        &self,
        text: &str,
        typing: impl Future<Output = Result<(), Setback>>,
    ) -> Result<(), Setback> {
        let Some((object, before)) = self.password_field(None).await? else {
            typing.await?;
            // A page may move the focus in the middle, as from a full card number to its PIN.
            let after = self.password_field(None).await?.map(|(_, password)| password);
            let is_rest = |password: &Password| !password.value.is_empty() && text.ends_with(&password.value);
            after.into_iter().filter(is_rest).for_each(|password| self.note(password));
            return Ok(());
        };
        // One key alone is no password, unless the field then holds no more.
        self.note(Password { value: if text.chars().count() > 1 { text } else { "" }.to_owned(), ..before.clone() });
        let typed = typing.await;
        // The last key may have sent the form, or opened a dialog.
        let after = if typed.is_ok() { self.read_password(&object).await.ok() } else { None };
        let value = after.map(|after| after.value).filter(|value| !value.is_empty());
        self.note(Password { value: value.unwrap_or_else(|| format!("{}{text}", before.value)), ..before });
        typed
    }

    /// For text that was meant for this element, and did not get there.
    pub(super) async fn mind_refused(&self, object: &str, text: &str) -> Result<(), Setback> {
        if let Some((_, field)) = self.password_field(Some(object)).await? {
            self.note(Password { value: text.to_owned(), ..field });
        }
        Ok(())
    }

    fn note(&self, password: Password) {
        self.activity.send_modify(|activity| activity.passwords.add(password));
    }

    /// The one that is this element or has the focus inside it, or else inside the document. With its object.
    /// Its page's observations mask it from then on.
    async fn password_field(&self, within: Option<&str>) -> Result<Option<(String, Password)>, Setback> {
        let search = async {
            let mut object = match within {
                Some(object) => self.search_from(object).await?,
                None => self.object_of(&format!("({FIND}).call(document)")).await?,
            };
            for _ in 0..MAX_DEPTH {
                if object.is_empty() {
                    break;
                }
                let node = self.page(DescribeNode { object_id: &object }).await?.node;
                if ["input", "textarea"].contains(&node.local_name.as_str()) {
                    self.activity.send_modify(|activity| {
                        let tab = activity.tabs.get_mut(activity.focused);
                        tab.into_iter().for_each(|tab| tab.password_fields.extend(node.backend_node_id));
                    });
                    let password = self.read_password(&object).await?;
                    return Ok(Some((object, password)));
                }
                let closed = node.shadow_roots.iter().find(|root| root.shadow_root_type == "closed");
                let inner = node.content_document.as_deref().or(closed).and_then(|inner| inner.backend_node_id);
                let Some(inner) = inner else { break };
                object = self.search_from(&self.resolve(inner).await?).await?;
            }
            Ok(None)
        };
        match search.await {
            Err(Setback::Refused(_) | Setback::Interrupted) => Ok(None),
            found => found,
        }
    }

    async fn search_from(&self, object_id: &str) -> Result<String, Setback> {
        let call = CallFunctionOn { object_id, function_declaration: FIND.to_owned(), ..Default::default() };
        Ok(self.page(call).await?.result.object_id)
    }

    async fn read_password(&self, object: &str) -> Result<Password, Setback> {
        Ok(Password::deserialize(self.call_with(&[object.to_owned()], READ).await?).unwrap_or_default())
    }
}
