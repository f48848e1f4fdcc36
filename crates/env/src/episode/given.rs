//! What a task brings to its episode besides words: its pictures and the size of its window.

use coact_base::error::Fault;
use coact_browser::{ActionSet, Setting, USUAL_WINDOW};
use coact_task::Task;

use crate::picture::{self, PictureFile};

/// The least that holds the window of each of these tasks.
pub fn largest_window(tasks: &[Task]) -> [u32; 2] {
    [0, 1].map(|side| tasks.iter().map(|task| window(task)[side]).max().unwrap_or(USUAL_WINDOW[side]))
}

fn window(task: &Task) -> [u32; 2] {
    let sides = task.viewport_size.map_or([None; 2], |size| [size.width, size.height]);
    [0, 1].map(|side| sides[side].map_or(USUAL_WINDOW[side], |pixels| pixels.get().into()))
}

/// Gives the pictures as agents are shown them. With actions that can, the files themselves may be uploaded.
pub(super) async fn add(task: &Task, actions: ActionSet, setting: &mut Setting) -> Result<Vec<PictureFile>, Fault> {
    setting.window = Some(window(task)).filter(|own| *own != USUAL_WINDOW);
    let mut pictures = Vec::new();
    for (place, path) in task.pictures.iter().map(|path| task.folder.join(path)).enumerate() {
        if actions == ActionSet::Full {
            setting.files.insert(picture::file_name(place, picture::format_of(&path)?), path.clone());
        }
        let read = tokio::task::spawn_blocking(move || PictureFile::read(&path)).await;
        pictures.push(read.map_err(|e| Fault::Check(format!("cannot read a picture of the task: {e}")))??);
    }
    Ok(pictures)
}

/// For the end of an objective, which may be all that a program is told.
pub(super) fn remark(pictures: &[PictureFile]) -> String {
    match pictures.len() {
        0 => String::new(),
        1 => " (A picture comes with this task.)".to_owned(),
        count => format!(" ({count} pictures come with this task.)"),
    }
}
