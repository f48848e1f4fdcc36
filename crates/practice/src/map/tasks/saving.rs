//! Tasks that change the account's home and saved places.

use std::sync::Arc;

use coact_task::Step;
use coact_task::Tier::{Easy, Hard, Medium};

use super::{branches_of, independents, later_branches, open, spoken};
use crate::map::names::CHAINS;
use crate::map::place::{Category, Place};
use crate::map::{ACCOUNT, Map};
use crate::suite::{Suite, Then, button, choose, link, see, sign_in, submit};

pub(super) fn add(suite: &mut Suite<'_, Map>) {
    set_home(suite);
    save_with_label(suite);
    sign_in_and_save(suite);
    move_between_lists(suite);
    remove(suite);
    list_of_branches(suite);
}

fn save_to(place: &Place, list: &str) -> Vec<Step> {
    open(place).then([button("Save"), choose("List", list), button("Save place")])
}

fn set_home(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let hotels = independents(&site.city, 60).filter(|place| place.category == Category::Hotel);
    let cases = hotels.filter(|place| place.id != site.home.id).take(4);
    suite.template(Easy, "I am staying at {{place}} now. Set it as my home.", cases, |task, place| {
        task.with("place", place.name)
            .starts_at(place.path())
            .solution([button("Set as home")])
            .changes(|site| site.home = Arc::clone(place))
            .near_miss([button("Save"), button("Save place")])
    });
}

fn save_with_label(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let unsaved = later_branches(&site.city, 61);
    let unsaved = unsaved.filter(|(place, first)| site.saved(place).is_none() && site.saved(first).is_none());
    let labels = ["Near the office", "Try on Friday", "On the way to school", "Bring the voucher"];
    let cases = unsaved.zip(site.lists.iter().rev().cycle()).zip(labels);
    let intent = "Save {{place}} to my \"{{list}}\" list with the label \"{{label}}\".";
    suite.template(Medium, intent, cases, |task, (((place, first), list), label)| {
        let form = [button("Save"), choose("List", list), submit("textbox", "Label (optional)", label)];
        task.with("place", spoken(place))
            .with("list", list)
            .with("label", label)
            .solution(open(place))
            .solution(form.clone())
            .changes(|site| site.save(place, list, label))
            .near_miss(open(first))
            .near_miss(form)
    });
}

fn sign_in_and_save(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let cases = independents(&site.city, 62).filter(|place| site.saved(place).is_none()).zip(&site.lists[1..]);
    let intent = "Sign in as \"{{user}}\" with the password \"{{password}}\", and save {{place}} to my \"{{list}}\" \
                  list, without a label.";
    suite.template(Medium, intent, cases, |task, (place, list)| {
        task.with("user", ACCOUNT.username)
            .with("password", ACCOUNT.password)
            .with("place", place.name)
            .with("list", list)
            .signed_out()
            .solution(sign_in(ACCOUNT))
            .solution(save_to(place, list))
            .changes(|site| site.save(place, list, ""))
            .near_miss(sign_in(ACCOUNT))
            .near_miss(save_to(place, &site.lists[0]))
    });
}

fn move_between_lists(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let labelled = site.saved.iter().filter(|saved| !saved.label.is_empty());
    let cases = labelled.filter_map(|saved| Some((saved, site.lists.iter().find(|&list| *list != saved.list)?)));
    let intent = "Move {{place}} from my \"{{from}}\" list to \"{{to}}\", keeping its label.";
    suite.template(Medium, intent, cases.take(3), |task, (saved, list)| {
        let edit = [link("Saved places"), link(&saved.place), button("Edit saved place"), choose("List", list)];
        task.with("place", spoken(&saved.place))
            .with("from", &saved.list)
            .with("to", list)
            .solution(edit.clone())
            .solution([button("Save place")])
            .changes(|site| site.save(&saved.place, list, &saved.label))
            .near_miss(edit)
            .near_miss([button("Cancel")])
    });
}

fn remove(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    // The last case is another branch of a chain that has a saved one.
    let unsaved = site.saved.iter().flat_map(|saved| branches_of(&site.city, saved.place.name));
    let unsaved = unsaved.filter(|place| site.saved(place).is_none()).take(1);
    let cases = site.saved.iter().skip(2).step_by(3).take(3).map(|saved| &saved.place).chain(unsaved);
    suite.template(Medium, "Remove {{place}} from my saved places.", cases, |task, place| {
        let task = task.with("place", spoken(place)).solution([link("Saved places")]);
        if site.saved(place).is_none() {
            let all = site.lists.iter().flat_map(|list| site.saved_in(list));
            return task.solution(all.map(|saved| see(&saved.place))).impossible();
        }
        let remove = button(format!("Remove {place}"));
        task.solution([remove.clone(), button("OK")]).changes(|site| site.unsave(place)).near_miss([
            link("Saved places"),
            remove,
            button("Cancel"),
        ])
    });
}

fn list_of_branches(suite: &mut Suite<'_, Map>) {
    let site = suite.site;
    let chains = CHAINS.into_iter().map(|(chain, ..)| (chain, branches_of(&site.city, chain)));
    let untouched = |branches: &[&Arc<Place>]| branches.iter().all(|place| site.saved(place).is_none());
    let chains = chains.filter(|(_, branches)| branches.len() <= 3 && untouched(branches));
    let cases = chains.zip(["Loyalty card", "Regular stops", "Price check"]);
    let intent = "Create a list called \"{{list}}\" and save every branch of {{chain}} to it, without labels.";
    suite.template(Hard, intent, cases, |task, ((chain, branches), list)| {
        let create = [link("Saved places"), submit("textbox", "New list", list)];
        task.with("list", list)
            .with("chain", chain)
            .solution(create.clone())
            .solution(branches.iter().flat_map(|place| save_to(place, list)))
            .changes(|site| {
                site.lists.push(list.to_owned());
                branches.iter().for_each(|place| site.save(place, list, ""));
            })
            .near_miss(create)
            .near_miss(branches.iter().skip(1).flat_map(|place| save_to(place, list)))
    });
}
