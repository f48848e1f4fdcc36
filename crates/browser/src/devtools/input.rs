//! The domain `Input`.

commands! {
    "Input.insertText" InsertText<'a> { text: &'a str }
    #[derive(Clone, Default)]
    "Input.dispatchKeyEvent" KeyEvent {
        r#type: KeyChange, key: String, code: String, windows_virtual_key_code: u32, modifiers: u8, auto_repeat: bool,
    } optional { text: String, commands: [&'static str; 1] }
    #[derive(Default)]
    "Input.dispatchMouseEvent" MouseEvent {
        r#type: MouseChange, x: f64, y: f64, button: MouseButton, buttons: u8, click_count: u8, modifiers: u8,
    } optional { delta_x: i32, delta_y: i32 }
}

words! {
    KeyChange { KeyDown; KeyUp }
    #[expect(clippy::enum_variant_names, reason = "they are the protocol's")]
    MouseChange { MousePressed, MouseReleased, MouseWheel; MouseMoved }
    MouseButton { Left, Right, Middle; None }
}
