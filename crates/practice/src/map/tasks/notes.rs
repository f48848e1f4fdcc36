//! Tasks that change map notes.

use coact_task::Step;
use coact_task::Tier::{Easy, Hard, Medium};

use super::{later_branches, open, spoken};
use crate::common::persona;
use crate::map::Map;
use crate::map::state::{Note, Status, me};
use crate::suite::{Suite, Then, button, fill, link, see, submit};

pub(super) fn add(suite: &mut Suite<'_, Map>) {
    resolve(suite);
    write(suite);
    comment(suite);
    delete(suite);
    resolve_all_by_author(suite);
}

fn open_notes(site: &Map) -> impl DoubleEndedIterator<Item = &Note> {
    site.notes.iter().filter(|note| note.status == Status::Open)
}

/// Another note on the same place.
fn sibling<'a>(site: &'a Map, note: &Note) -> Option<&'a Note> {
    site.notes.iter().find(|other| other.place.id == note.place.id && other.id != note.id)
}

fn open_note(note: &Note) -> Vec<Step> {
    open(&note.place).then([link(note.title())])
}

fn resolve(suite: &mut Suite<'_, Map>) {
    let intent = "Mark this note about {{place}} as resolved, without commenting.";
    suite.template(Easy, intent, open_notes(suite.site).step_by(3).take(4), |task, note| {
        task.with("place", spoken(&note.place))
            .starts_at(note.path())
            .solution([button("Resolve")])
            .changes(|site| site.set_status(note.id, Status::Resolved))
            .near_miss([fill("textbox", "Your comment", "Resolved"), button("Comment")])
    });
}

fn write(suite: &mut Suite<'_, Map>) {
    let texts = [
        "The ramp by the door is broken",
        "There is a post box outside",
        "The side entrance is locked after six",
        "Roadworks block the cycle lane",
    ];
    let cases = later_branches(&suite.site.city, 70).zip(texts);
    let intent = "Add a map note to {{place}} that says \"{{text}}\".";
    suite.template(Medium, intent, cases, |task, ((place, first), text)| {
        let form = [link("Add a note"), fill("textbox", "Your note", text), button("Add note")];
        task.with("place", spoken(place))
            .with("text", text)
            .solution(open(place))
            .solution(form.clone())
            .changes(|site| _ = site.add_note(place, text))
            .near_miss(open(first))
            .near_miss(form)
    });
}

fn comment(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let with_resolved_sibling = open_notes(site)
        .filter_map(|note| Some((note, sibling(site, note).filter(|other| other.status == Status::Resolved)?)));
    let cases = with_resolved_sibling.zip(["Still true this morning", "I will check on Friday", "I saw this too"]);
    let intent = "Comment \"{{text}}\" on the open map note about {{place}}.";
    suite.template(Medium, intent, cases, |task, ((note, resolved), text)| {
        let form = [fill("textbox", "Your comment", text), button("Comment")];
        task.with("text", text)
            .with("place", spoken(&note.place))
            .solution(open_note(note))
            .solution(form.clone())
            .changes(|site| site.comment(note.id, text))
            .near_miss(open_note(resolved))
            .near_miss(form)
    });
}

fn delete(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let alone = site.notes.iter().filter(|note| sibling(site, note).is_none());
    let (mine, others): (Vec<_>, Vec<_>) = alone.partition(|note| note.author == me());
    let cases = mine.into_iter().take(2).chain(others.into_iter().take(1));
    suite.template(Medium, "Delete the map note about {{place}}.", cases, |task, note| {
        let task = task.with("place", spoken(&note.place)).solution(open_note(note));
        if note.author != me() {
            return task.solution([see("Only its author can delete a note.")]).impossible();
        }
        task.solution([button("Delete note"), button("OK")])
            .changes(|site| site.delete_note(note.id))
            .near_miss(open_note(note))
            .near_miss([button("Resolve")])
    });
}

fn resolve_all_by_author(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let cases = (1..=3).map(persona).map(|author| {
        let notes: Vec<_> = open_notes(site).rev().filter(|note| note.author == author).collect();
        (author, notes)
    });
    let intent = "Resolve every open map note that {{author}} wrote, without commenting.";
    suite.template(Hard, intent, cases, |task, (author, notes)| {
        let resolve = |note: &&Note| {
            let filter = submit("searchbox", "Place, author or text", &author);
            [link("Map notes"), filter, link(note.title()), button("Resolve")]
        };
        task.with("author", &author)
            .solution(notes.iter().flat_map(resolve))
            .changes(|site| notes.iter().for_each(|note| site.set_status(note.id, Status::Resolved)))
            .near_miss(notes.iter().skip(1).flat_map(resolve))
    });
}
