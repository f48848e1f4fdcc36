//! What a task file says that has no effect, or not the effect that its author will expect.

use serde_json::Value;

use super::entry::unread_keys;
use super::{EvalKind, Task};

/// WebArena's and WebArena-Verified's files have these, and nothing reads them.
const ANNOTATIONS: [&str; 12] = [
    "require_login",
    "require_reset",
    "instantiation_dict",
    "string_note",
    "comment",
    "revision",
    "start_urls",
    "start_url_context",
    "format_specification",
    "eval.reference_answer_raw_annotation",
    "eval.url_note",
    "eval.annotation_note",
];

/// Each is a sentence about the task. The checks of a published one are not the user's to mend.
pub(super) fn of(task: &Task, written: &Value, is_published: bool) -> Vec<String> {
    let eval = &task.eval;
    let unknown = unread_keys(written, task).into_iter().filter(|key| !ANNOTATIONS.contains(&key.as_str()));
    let mut doubts: Vec<String> = unknown.map(|key| format!("the key `{key}` is unknown, and is ignored")).collect();
    if is_published {
        return doubts;
    }

    let has_url = eval.reference_url.as_ref().is_some_and(|url| !url.trim().is_empty());
    let has_page = eval.program_html.as_ref().is_some_and(|checks| !checks.is_empty());
    for (is_given, field, kind, name) in [
        (eval.reference_answers.is_some(), "reference_answers", EvalKind::StringMatch, "string_match"),
        (has_url, "reference_url", EvalKind::UrlMatch, "url_match"),
        (has_page, "program_html", EvalKind::ProgramHtml, "program_html"),
        (eval.page_image_query.is_some(), "page_image_query", EvalKind::PageImageQuery, "page_image_query"),
    ] {
        if is_given && !eval.eval_types.contains(&kind) {
            doubts.push(format!("`{field}` is not checked, as `eval_types` lacks `{name}`"));
        }
    }

    let on_pages = eval.program_html.iter().flatten().flat_map(|check| &check.required_contents.must_include);
    let required = eval.reference_answers.iter().flat_map(|answers| &answers.must_include).chain(on_pages);
    if required.flat_map(|item| item.split("|OR|")).any(|text| text.trim().is_empty()) {
        doubts.push("`must_include` has an empty text, which everything includes".to_owned());
    }
    doubts
}
