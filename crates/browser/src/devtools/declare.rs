//! Macros that declare the parts of the DevTools protocol that we use, under the protocol's own field names.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

pub(crate) trait Command: Serialize {
    const METHOD: &'static str;
    type Reply: DeserializeOwned + 'static;
}

/// A struct that goes to the browser, which refuses a null where a field may be left out.
macro_rules! sent {
    ($(#[$meta:meta])* $name:ident $(<$life:lifetime>)? { $($field:ident: $type:ty),* $(,)? }
        $(optional { $($optional:ident: $inner:ty),* })?) => {
        $(#[$meta])*
        #[derive(serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub(crate) struct $name $(<$life>)? {
            $(pub(crate) $field: $type,)*
            $($(#[serde(skip_serializing_if = "Option::is_none")] pub(crate) $optional: Option<$inner>,)*)?
        }
    };
}

/// Each is a method, a struct as for `sent!` and, if it is read, `-> Reply`.
macro_rules! commands {
    (@reply) => { serde::de::IgnoredAny };
    (@reply $reply:ident) => { $reply };
    ($($(#[$meta:meta])* $method:literal $name:ident $(<$life:lifetime>)? { $($fields:tt)* }
        $(optional $optional:tt)? $(-> $reply:ident)?)*) => {$(
        sent! { $(#[$meta])* $name $(<$life>)? { $($fields)* } $(optional $optional)? }
        impl $(<$life>)? super::Command for $name $(<$life>)? {
            const METHOD: &'static str = $method;
            type Reply = commands!(@reply $($reply)?);
        }
    )*};
}

/// Structs that come from the browser. Its versions differ, so a field that is missing is empty, and no fault.
macro_rules! received {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Default, serde::Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        pub(crate) struct $name { $($(#[$field_meta])* pub(crate) $field: $type),* }
    )*};
}

/// Sets of words. The one after the semicolon is the default, and stands for any that is not listed.
macro_rules! words {
    ($($(#[$meta:meta])* $name:ident { $($word:ident),*; $last:ident })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(crate) enum $name { $($word,)* #[default] #[serde(other)] $last }
    )*};
}

/// For a field that a page can put out of shape.
pub(super) fn or_empty<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
    <&RawValue>::deserialize(field).map(|raw| serde_json::from_str(raw.get()).unwrap_or_default())
}
