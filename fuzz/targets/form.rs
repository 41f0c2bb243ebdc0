//! The input is a multipart body whose boundary is `cut`.

#![no_main]

#[path = "../../src/http/form.rs"]
mod form;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let Ok(mut form) = form::Form::new(body, "cut") else { return };
    let mut read = 0;
    while let Ok(Some(field)) = form.next_field() {
        assert!(memchr::memmem::find(field.content, b"\r\n--cut").is_none());
        read += field.name.map_or(0, <[u8]>::len) + field.content.len();
        assert!(read < body.len());
    }
});
