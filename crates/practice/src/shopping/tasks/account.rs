//! Tasks about the customer's details, addresses and messages.

use coact_task::Step;
use coact_task::Tier::Medium;

use super::{labelled, open_address_book, open_product, unchosen};
use crate::common::persona;
use crate::shopping::model::{Address, MESSAGE_TOPICS, Message};
use crate::shopping::order::Status;
use crate::shopping::{CUSTOMER, Shop};
use crate::suite::{Suite, Then, button, choose, fill, link, sign_in};

pub(super) fn add(suite: &mut Suite<'_, Shop>) {
    details(suite);
    addresses(suite);
    messages(suite);
}

/// Fills in the form for a new address, and leaves it unsaved.
pub(super) fn enter_address(address: &Address) -> Vec<Step> {
    open_address_book().then([
        link("Add an address"),
        fill("textbox", "Label", &address.label),
        fill("textbox", "Street", &address.street),
        fill("textbox", "City", &address.city),
        fill("textbox", "Postcode", &address.postcode),
    ])
}

/// The address as an intent gives it.
pub(super) fn dictate(Address { label, street, city, postcode, .. }: &Address) -> String {
    format!("label \"{label}\", street \"{street}\", city \"{city}\", postcode \"{postcode}\"")
}

fn details(suite: &mut Suite<'_, Shop>) {
    let shop = suite.site;
    let intent = "Sign in with the user name \"{{user}}\" and the password \"{{password}}\", \
                  then add the {{product}} to my wish list.";
    suite.template(Medium, intent, unchosen(shop).skip(70).step_by(120).take(2), |task, product| {
        task.with("user", CUSTOMER.username)
            .with("password", CUSTOMER.password)
            .with("product", &product.name)
            .signed_out()
            .changes(|shop| shop.add_wish(product))
            .solution(sign_in(CUSTOMER).then(open_product(product)).then([button("Add to wish list")]))
            .near_miss(open_product(product).then([button("Add to wish list")]))
    });

    let cases = [("Email", "heron.orders@example.org".to_owned()), ("Name", persona(20))];
    suite.template(Medium, "Change the {{detail}} on my account to \"{{value}}\".", cases, |task, (detail, value)| {
        let typed = vec![link("My account"), link("Edit details"), fill("textbox", detail, &value)];
        task.with("detail", detail.to_lowercase())
            .with("value", &value)
            .changes(|shop| match detail {
                "Email" => shop.profile.email = value,
                _ => shop.profile.name = value,
            })
            .solution(typed.clone().then([button("Save details")]))
            .near_miss(typed)
    });
}

fn addresses(suite: &mut Suite<'_, Shop>) {
    let shop = suite.site;
    let cases = ["Office", "Cabin", "Old office"].map(|label| labelled(shop, label));
    suite.template(
        Medium,
        "Delete the address labelled \"{{label}}\" from my address book.",
        cases,
        |task, address| {
            let asked = open_address_book().then([button("Delete").after(&address.street)]);
            task.with("label", &address.label)
                .changes(|shop| shop.delete_address(address.id))
                .solution(asked.clone().then([button("OK")]))
                .near_miss(asked.then([button("Cancel")]))
        },
    );

    let cases =
        [["Parents", "9 Sorrel Close", "Little Harnby", "42206"], ["Gym", "140 Oar Street", "Port Ansel", "40961"]]
            .map(|fields| Address::new(shop.next_address_id(), fields));
    suite.template(Medium, "Add this address to my address book: {{address}}.", cases, |task, address| {
        task.with("address", dictate(&address))
            .solution(enter_address(&address).then([button("Save address")]))
            .near_miss(enter_address(&address))
            .changes(|shop| shop.save_address(address))
    });

    let cases = [("Office", "12 Tally Court"), ("Home", "27 Bramble Walk")];
    let intent = "Change the street of my address labelled \"{{label}}\" to \"{{street}}\".";
    suite.template(Medium, intent, cases, |task, (label, street)| {
        let edit = |label| {
            open_address_book().then([
                link("Edit").after(&labelled(shop, label).street),
                fill("textbox", "Street", street),
                button("Save address"),
            ])
        };
        let moved = Address { street: street.to_owned(), ..labelled(shop, label).clone() };
        task.with("label", label)
            .with("street", street)
            .changes(|shop| shop.save_address(moved))
            .solution(edit(label))
            .near_miss(edit("Old office"))
    });
}

fn messages(suite: &mut Suite<'_, Shop>) {
    let shop = suite.site;
    let texts = ["When will my parcel arrive?", "I would like to send this back", "I was charged twice"];
    let dispatched = shop.orders.iter().filter(|order| matches!(order.status, Status::Shipped | Status::Delivered));
    let cases = dispatched.step_by(2).zip(&MESSAGE_TOPICS[1..]).zip(texts);
    let intent = "Send the shop the message \"{{text}}\" under the topic \"{{topic}}\", \
                  with {{order}} as the order number.";
    suite.template(Medium, intent, cases, |task, ((order, &topic), text)| {
        let send = |topic: &str| {
            [
                link("Contact us"),
                choose("Topic", topic),
                fill("textbox", "Order number*", order.id),
                fill("textbox", "Message", text),
                button("Send message"),
            ]
        };
        task.with("text", text)
            .with("topic", topic)
            .with("order", order.id)
            .changes(|shop| shop.messages.push(Message { topic, order: Some(order.id), text: text.to_owned() }))
            .solution(send(topic))
            .near_miss(send(MESSAGE_TOPICS[0]))
    });
}
