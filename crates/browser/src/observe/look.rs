//! Puts an observation together from the focused tab, or from its dialog.

use std::collections::HashSet;
use std::sync::Arc;

use coact_base::error::Fault;
use coact_base::words::cut;
use futures_util::future::try_join_all;

use super::beyond::Beyond;
use super::dom::STYLES;
use super::glance::MAX_ELEMENTS;
use super::{Element, Handle, Observation, compact, controls, nameless, print, prune, shorten};
use crate::activity::Dialog;
use crate::devtools::browser::GetTargets;
use crate::devtools::page::DialogKind;
use crate::devtools::tree::CaptureSnapshot;
use crate::quoted::Quoted;
use crate::session::{Session, Setback};
use crate::view::Style;

/// A page that keeps navigating can be gone between two of the commands that read it.
const ATTEMPTS: usize = 4;
/// The list of tabs is never cut for length, so it could crowd out the page.
const MAX_TITLE_CHARS: usize = 300;

impl Session {
    pub async fn observe(&self) -> Result<Observation, Fault> {
        let mut attempts = 1;
        loop {
            if self.activity.borrow().tabs.is_empty() {
                self.open_tab().await?;
            }
            match self.look().await {
                Ok(page) if page.view.has_picture() => {
                    return Ok(Observation { picture: self.picture_of(&page).await?.map(Arc::new), ..page });
                }
                Ok(page) => return Ok(page),
                Err(Setback::Interrupted | Setback::Refused(_)) if attempts < ATTEMPTS => self.settle().await?,
                Err(setback) => return Err(setback.into()),
            }
            attempts += 1;
        }
    }

    async fn look(&self) -> Result<Observation, Setback> {
        let (dialog, config) = (self.activity.borrow().dialog.clone(), &self.browser.config);
        let glance = if dialog.is_some() { Default::default() } else { self.glance().await? };
        let (mut beyond, max_tokens) = (Beyond::default(), config.max_observation_tokens);
        let (elements, title) = match dialog {
            Some(dialog) => (dialog_elements(dialog), None),
            None if glance.is_too_large => {
                let notice = format!("This page has more than {MAX_ELEMENTS} elements, too many to show.");
                (vec![Element::of_our_own(0, "alert", &notice, Handle::Notice)], None)
            }
            None => {
                let (lines, title) = self.read_tree(self.backdrop(&glance).await?, &mut beyond).await?;
                (lines, Some(title))
            }
        };
        let mut elements = shorten::lists(shorten::series(elements, max_tokens), config.view().style(), max_tokens);
        shorten::texts(&mut elements, max_tokens);
        let (tabs, url) = self.tab_list(title).await?;
        let window = self
            .setting
            .window
            .map(|[width, height]| format!("\nFor this task the window is {width} by {height} pixels."));
        let header = tabs + &window.unwrap_or_default() + &self.file_lines() + &beyond.line(self.setting.window_size());
        let (aliases, passwords) = (self.aliases(), self.activity.borrow().passwords.clone());
        self.activity.borrow().tab().into_iter().for_each(|tab| mask(&mut elements, &tab.password_fields));
        for (element, id) in elements.iter_mut().zip(1..) {
            element.id = id;
            element.name = aliases.hide(&element.name);
            element.value = aliases.hide(&element.value);
            element.properties.iter_mut().for_each(|(_, value)| *value = aliases.hide(value));
        }
        let lines = match config.view().style() {
            Style::Webarena => elements.iter().map(print::line).collect(),
            Style::Compact => {
                elements = compact::reduce(elements);
                compact::pieces(&elements)
            }
            Style::Page => {
                elements = prune::fit(&header, compact::reduce(elements), max_tokens);
                compact::pieces(&elements)
            }
        };
        let text = print::text(&aliases.hide(&header), &mut elements, lines, max_tokens);
        Ok(Observation {
            url: aliases.hide(&passwords.hide_in_address(&url)),
            text,
            elements,
            actions: config.action_set(),
            state: glance.state.unwrap_or_default(),
            view: config.view(),
            picture: None,
            window: self.setting.window,
        })
    }

    /// The lines of the page, and its title.
    async fn read_tree(&self, backdrop: Option<i64>, beyond: &mut Beyond) -> Result<(Vec<Element>, String), Setback> {
        let config = &self.browser.config;
        let is_published = config.is_as_published();
        let computed_styles = if is_published { Vec::new() } else { STYLES.to_vec() };
        let snapshot = self.page(CaptureSnapshot { computed_styles, include_paint_order: backdrop.is_some() }).await?;
        let is_whole = config.view().style() == Style::Page;
        let margin = if is_whole { snapshot.margin_for(config.max_observation_tokens) } else { 0.0 };
        let frames =
            snapshot.frames(self.setting.window_size(), backdrop, margin, Some(beyond).filter(|_| !is_published));
        let trees = try_join_all(frames.iter().map(|frame| self.fetch_tree(frame))).await?;
        let mut elements = print::elements(&frames, &trees);
        if !is_published {
            frames.iter().for_each(|frame| nameless::insert_missing(&mut elements, frame));
            controls::mark(&mut elements, &frames);
            self.add_hints(&mut elements, &frames).await?;
        }
        self.show_editors(&mut elements, &snapshot, &frames).await?;
        Ok((elements, snapshot.title()))
    }

    /// Lines that follow the list of tabs.
    fn file_lines(&self) -> String {
        let names = Vec::from_iter(self.setting.files.keys().map(|name| Quoted(name).to_string()));
        let provided = (!names.is_empty()).then(|| format!("\nFiles to upload: {}", names.join(", ")));
        let saved = self.activity.borrow().downloads.in_words(0);
        provided.into_iter().chain(saved.map(|list| format!("\nDownloads: {list}"))).collect()
    }

    /// The header line, and the focused tab's address. The browser hears of a new title late, so the page's own wins.
    async fn tab_list(&self, page_title: Option<String>) -> Result<(String, String), Setback> {
        let known = self.command(GetTargets {}).await?.target_infos;
        let activity = self.activity.borrow();
        let (mut labels, mut focused_url) = (Vec::new(), String::new());
        for (index, tab) in activity.tabs.iter().enumerate() {
            let info = known.iter().find(|info| info.target_id == tab.target);
            let (url, title) = info.map_or(("", ""), |info| (&info.url, &info.title));
            // A page with no title goes by its address, real port and all.
            let host = url.split('/').nth(2).unwrap_or(url);
            let title = html_escape::decode_html_entities(if title.starts_with(host) { "" } else { title });
            if index == activity.focused {
                let title = cut(page_title.as_deref().unwrap_or(&title), MAX_TITLE_CHARS);
                labels.push(format!("Tab {index} (current): {title}"));
                url.clone_into(&mut focused_url);
            } else {
                labels.push(format!("Tab {index}: {}", cut(&title, MAX_TITLE_CHARS)));
            }
        }
        Ok((labels.join(" | "), focused_url))
    }
}

/// Chromium masks a field only while its type is `password`. Its text can also be a line below it.
fn mask(elements: &mut [Element], password_fields: &HashSet<i64>) {
    let mut field_depth = None;
    for element in elements {
        field_depth = field_depth.filter(|depth| element.depth > *depth);
        let is_field = element.dom_id().is_some_and(|id| password_fields.contains(&id));
        let shown = match field_depth {
            Some(_) => &mut element.name,
            None if is_field => &mut element.value,
            None => continue,
        };
        *shown = "•".repeat(shown.chars().count());
        field_depth.get_or_insert(element.depth);
    }
}

/// An `alert`, `confirm` or `prompt` stops the page, so it is all there is to see.
fn dialog_elements(dialog: Dialog) -> Vec<Element> {
    let element = Element::of_our_own;
    let mut elements = vec![element(0, "dialog", &dialog.message, Handle::Notice)];
    if dialog.kind == DialogKind::Prompt {
        elements.push(Element {
            value: dialog.input,
            editable: true,
            ..element(1, "textbox", "", Handle::DialogInput)
        });
    }
    elements.push(element(1, "button", "OK", Handle::DialogButton { accept: true }));
    if dialog.kind != DialogKind::Alert {
        elements.push(element(1, "button", "Cancel", Handle::DialogButton { accept: false }));
    }
    elements
}
