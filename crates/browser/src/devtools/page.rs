//! The domains `Page`, `Emulation` and `Animation`: what a tab shows, and how it is set up.

commands! {
    "Page.enable" Enable {}
    "Page.navigate" Navigate { url: String } optional { frame_id: String }
    "Page.reload" Reload {}
    "Page.getFrameTree" GetFrameTree {} -> Frames
    "Page.getNavigationHistory" GetHistory {} -> History
    "Page.resetNavigationHistory" ResetHistory {}
    "Page.addScriptToEvaluateOnNewDocument" AddScript<'a> { source: &'a str, run_immediately: bool } -> Script
    "Page.removeScriptToEvaluateOnNewDocument" RemoveScript<'a> { identifier: &'a str }
    "Page.setInterceptFileChooserDialog" InterceptFileChooser { enabled: bool }
    "Page.handleJavaScriptDialog" HandleDialog { accept: bool } optional { prompt_text: String }
    "Page.captureScreenshot" CaptureScreenshot { optimize_for_speed: bool } -> Screenshot
    "Emulation.setDeviceMetricsOverride" SetMetrics { width: u32, height: u32, device_scale_factor: u8, mobile: bool }
    "Emulation.setFocusEmulationEnabled" EmulateFocus { enabled: bool }
    "Emulation.setGeolocationOverride" SetGeolocation { latitude: f64, longitude: f64, accuracy: u8 }
    "Animation.setPlaybackRate" SetAnimationRate { playback_rate: u8 }
}

received! {
    Frames { frame_tree: FrameTree }
    FrameTree { frame: Frame }
    Frame { id: String, parent_id: Option<String>, loader_id: String, url: String, unreachable_url: Option<String> }
    History { current_index: i64, entries: Vec<Entry> }
    Entry { url: String }
    Script { identifier: String }
    Screenshot { data: String }
}

words! {
    DialogKind { Alert, Prompt, Beforeunload; Confirm }
    Disposition { CurrentTab, NewTab, NewWindow; Download }
}
