//! Clicks, moves and drags, as real mouse events.

use futures_util::future::try_join_all;

use super::aim::{Aim, Purpose};
use super::node::{Node, refuse};
use crate::devtools::input::MouseButton::{self, Left, Middle, Right};
use crate::devtools::input::MouseChange::{MouseMoved, MousePressed, MouseReleased};
use crate::devtools::input::MouseEvent;
use crate::session::{Session, Setback};
use crate::{Button, Observation, Place, keys};

/// A page follows a drag by its moves, and may need several to see that one has begun. Each takes a frame.
const MOVES_IN_A_DRAG: usize = 8;
/// With their names and bits, as DevTools has them.
const BUTTONS: [(Button, MouseButton, u8); 3] =
    [(Button::Left, Left, 1), (Button::Right, Right, 2), (Button::Middle, Middle, 4)];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Clicks<'a> {
    pub(super) button: Button,
    pub(super) count: u8,
    pub(super) modifiers: Option<&'a str>,
}

impl Clicks<'_> {
    pub(super) const PLAIN: Self = Self { button: Button::Left, count: 1, modifiers: None };
}

impl Session {
    pub(super) async fn click(&self, place: Place, clicks: Clicks<'_>, seen: &Observation) -> Result<(), Setback> {
        match place {
            Place::Element(id) => self.click_on(&self.node(id, seen).await?, clicks).await.map(drop),
            Place::Point(_) => self.click_point(self.aim(place, Purpose::Click, seen).await?.point, clicks).await,
        }
    }

    pub(super) async fn click_on(&self, node: &Node, clicks: Clicks<'_>) -> Result<Aim, Setback> {
        if node.role == "option" && clicks.button == Button::Left && clicks.count == 1 {
            match self.run_on(node, include_str!("../scripts/pick_option.js"), "").await?.as_str() {
                Some("set") => return Ok(Aim::default()),
                Some("not native") | None => {}
                Some(complaint) => return refuse(complaint),
            }
        }
        let mut aim = self.aim_at(node, Purpose::Click).await?;
        // It has no size while the other picture loads.
        if aim.is_picture {
            self.send_mouse([self.move_event(aim.point, self.held_modifiers())]).await?;
            self.settle().await?;
            aim = self.aim_at(node, Purpose::Click).await?;
        }
        // Even a disabled control takes the focus from a field, which may be what enables it.
        self.click_point(aim.point, clicks).await?;
        if aim.is_disabled { refuse(format!("The element [{}] is disabled.", node.id)) } else { Ok(aim) }
    }

    async fn click_point(&self, point: [f64; 2], clicks: Clicks<'_>) -> Result<(), Setback> {
        let modifiers = self.modifiers_with(clicks.modifiers)?;
        let mut events = vec![self.move_event(point, modifiers)];
        for count in 1..=clicks.count {
            events.extend([true, false].map(|is_down| self.button_event(clicks.button, is_down, count, modifiers)));
        }
        self.send_mouse(events).await
    }

    pub(super) async fn move_to(&self, place: Place, seen: &Observation) -> Result<(), Setback> {
        let modifiers = self.held_modifiers();
        if self.hands.get().buttons != 0 {
            return self.glide_to(place, MOVES_IN_A_DRAG, modifiers, seen).await;
        }
        let point = self.aim(place, Purpose::Hover, seen).await?.point;
        self.send_mouse([self.move_event(point, modifiers)]).await
    }

    pub(super) async fn set_button(
        &self,
        button: Button,
        is_down: bool,
        place: Option<Place>,
        seen: &Observation,
    ) -> Result<(), Setback> {
        if let Some(place) = place {
            self.move_to(place, seen).await?;
        }
        if self.hands.get().pointer.is_none() {
            return refuse("The pointer is not on the page yet. Give a place.");
        }
        self.send_mouse([self.button_event(button, is_down, 1, self.held_modifiers())]).await
    }

    pub(super) async fn drag(&self, path: &[Place], held: Option<&str>, seen: &Observation) -> Result<(), Setback> {
        let [first, rest @ ..] = path else { return refuse("A drag needs two places.") };
        let modifiers = self.modifiers_with(held)?;
        // Nothing is picked up that cannot be put down.
        for place in rest {
            match place {
                Place::Element(id) => drop(self.node(*id, seen).await?),
                Place::Point(_) => drop(self.aim(*place, Purpose::Drop, seen).await?),
            }
        }
        let start = self.aim(*first, Purpose::Click, seen).await?.point;
        let carry = async {
            let grip = [self.move_event(start, modifiers), self.button_event(Button::Left, true, 1, modifiers)];
            self.send_mouse(grip).await?;
            for place in rest {
                self.glide_to(*place, MOVES_IN_A_DRAG.div_ceil(rest.len()), modifiers, seen).await?;
            }
            Ok(())
        };
        let carried = carry.await;
        carried.and(self.send_mouse([self.button_event(Button::Left, false, 1, modifiers)]).await)
    }

    /// Each move is awaited, as the browser would join those that come together.
    async fn glide_to(&self, place: Place, moves: usize, modifiers: u8, seen: &Observation) -> Result<(), Setback> {
        let end = self.aim(place, Purpose::Drop, seen).await?.point;
        let start = self.hands.get().pointer.unwrap_or(end);
        for done in 1..=moves {
            let point = [0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * done as f64 / moves as f64);
            self.send_mouse([self.move_event(point, modifiers)]).await?;
        }
        // A drop zone accepts only on the second move over it.
        if moves > 1 || matches!(place, Place::Element(_)) {
            self.send_mouse([self.move_event(end, modifiers)]).await?;
        }
        Ok(())
    }

    /// Those that an action names, and those that are held down.
    pub(super) fn modifiers_with(&self, named: Option<&str>) -> Result<u8, Setback> {
        Ok(keys::modifiers(named.unwrap_or_default()).map_err(Setback::Refused)? | self.held_modifiers())
    }

    pub(super) fn held_modifiers(&self) -> u8 {
        self.hands.get().modifiers
    }

    fn move_event(&self, [x, y]: [f64; 2], modifiers: u8) -> MouseEvent {
        let mut hands = self.hands.get();
        (hands.pointer, hands.landed) = (Some([x, y]), Some([x, y]));
        let (_, button, _) = BUTTONS.into_iter().find(|(.., bit)| hands.buttons & bit != 0).unwrap_or_default();
        MouseEvent { r#type: MouseMoved, x, y, button, buttons: hands.buttons, modifiers, ..Default::default() }
    }

    fn button_event(&self, button: Button, is_down: bool, click_count: u8, modifiers: u8) -> MouseEvent {
        let mut hands = self.hands.get();
        let (_, button, bit) = BUTTONS.into_iter().find(|(known, ..)| *known == button).unwrap_or_default();
        hands.buttons = if is_down { hands.buttons | bit } else { hands.buttons & !bit };
        hands.landed = hands.pointer;
        let ([x, y], r#type) = (hands.pointer.unwrap_or_default(), if is_down { MousePressed } else { MouseReleased });
        MouseEvent { r#type, x, y, button, buttons: hands.buttons, click_count, modifiers, ..Default::default() }
    }

    async fn send_mouse(&self, events: impl IntoIterator<Item = MouseEvent>) -> Result<(), Setback> {
        try_join_all(events.into_iter().map(|event| self.page(event))).await.map(drop)
    }
}
