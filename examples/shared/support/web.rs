//! The games' side of `web/page.js`.

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Copies out the flags, one to a line, if there is `room`, and gives their length.
    fn page_flags(bytes: *mut u8, room: usize) -> usize;
    /// Starts to read the save from the browser's store.
    safe fn page_load_save();
    /// 1 once that has been read, 2 if the store gave no answer, and else 0. Each is told once.
    safe fn page_take_loaded() -> u32;
    /// As `page_flags`, for the save that was read. It is empty if there is none.
    fn page_save(bytes: *mut u8, room: usize) -> usize;
    fn page_store_save(bytes: *const u8, length: usize);
    /// 1 once the save is stored, 2 if that failed, and else 0. Each is told once.
    safe fn page_take_stored() -> u32;
    fn page_fail(text: *const u8, length: usize);
    safe fn page_is_touch_screen() -> bool;
}

fn fetch(copy: unsafe extern "C" fn(*mut u8, usize) -> usize) -> Vec<u8> {
    // SAFETY: the page writes no more than the room that it is given.
    unsafe {
        let mut bytes = vec![0; copy(std::ptr::null_mut(), 0)];
        copy(bytes.as_mut_ptr(), bytes.len());
        bytes
    }
}

fn send(read: unsafe extern "C" fn(*const u8, usize), bytes: &[u8]) {
    // SAFETY: the page copies these bytes before it returns.
    unsafe { read(bytes.as_ptr(), bytes.len()) }
}

/// From the page's address.
pub fn flags() -> Vec<String> {
    String::from_utf8_lossy(&fetch(page_flags)).lines().map(String::from).collect()
}

/// Starts to read the latest save, which another tab may have written.
pub fn load_save() {
    page_load_save();
}

/// That save or why there is none, once that is known.
pub fn take_loaded() -> Option<Result<Vec<u8>, &'static str>> {
    match page_take_loaded() {
        0 => None,
        1 => Some(
            Some(fetch(page_save))
                .filter(|bytes| !bytes.is_empty())
                .ok_or("nothing is saved in this browser"),
        ),
        _ => Some(Err("the browser would not open its store of saves")),
    }
}

/// Starts to store it in the browser.
pub fn store_save(bytes: &[u8]) {
    send(page_store_save, bytes);
}

/// Whether that worked, once it is over.
pub fn take_stored() -> Option<bool> {
    Some(page_take_stored()).filter(|&outcome| outcome > 0).map(|outcome| outcome == 1)
}

/// Shows why the game has stopped.
pub fn fail(message: &str) {
    send(page_fail, message.as_bytes());
}

pub fn is_touch_screen() -> bool {
    page_is_touch_screen()
}
