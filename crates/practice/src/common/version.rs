//! Keeps a form from overwriting what was changed after the form was shown.

use std::fmt::Debug;

use coact_base::files::sha256;
use maud::{Markup, html};

use super::Params;

/// The refusal. It leads to the form with today's values, as sending the old ones again would overwrite after all.
pub(crate) const STALE: &str =
    "Nothing was saved: this was changed after you opened the form. The page now shows it as it is.";

/// Goes into a form that edits `values`.
pub(crate) fn version_field(values: impl Debug) -> Markup {
    html! { input type="hidden" name="version" value=(version(values)); }
}

/// Whether `form` was shown with other `values` than these.
pub(crate) fn is_stale(form: &Params, values: impl Debug) -> bool {
    !["", &version(values)].contains(&form.text("version"))
}

fn version(values: impl Debug) -> String {
    sha256(format!("{values:?}"))
}
