//! JUnit XML, streamed. Cases are counted as elements, since producers' own counters are often wrong.

mod elements;
mod logs;
mod tags;

use std::io::BufRead;

use quick_xml::{Reader, escape::resolve_predefined_entity, events::Event};

use self::elements::Elements;
use super::{Report, Signatures};

/// What it means when a suite counts failures and shows none.
#[derive(Clone, Copy, PartialEq)]
pub enum SuiteCounters {
    /// The suite aborted.
    Trusted,
    Ignored,
}

pub fn read(
    input: impl BufRead,
    signatures: &Signatures,
    counters: SuiteCounters,
) -> Result<Report, String> {
    let mut elements = Elements::new(signatures, counters);
    let mut reader = Reader::from_reader(input);
    reader.config_mut().allow_dangling_amp = true;
    let mut buffer = Vec::new();
    // After text, the reader has already looked at what follows, and must read that itself.
    let mut follows_text = false;
    loop {
        if !follows_text && !elements.wants_text() {
            logs::skip_character_data(&mut reader.stream()).map_err(|error| error.to_string())?;
        }
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(|error| {
            let position = reader.error_position();
            format!("it is cut off or malformed near byte {position}: {error}")
        })?;
        follows_text = matches!(event, Event::Text(_));
        match event {
            Event::Start(tag) => elements.start(&tag)?,
            Event::Empty(tag) => {
                elements.start(&tag)?;
                elements.end();
            }
            Event::End(_) => elements.end(),
            Event::Text(text) => elements.text(&text.xml10_content()),
            Event::CData(text) => elements.text(&text.xml10_content()),
            Event::GeneralRef(entity) => match entity.resolve_char_ref() {
                Ok(Some(c)) => elements.text(c.encode_utf8(&mut [0; 4])),
                _ => elements.text(resolve_predefined_entity(&entity).unwrap_or_default()),
            },
            Event::Eof => return elements.finish(),
            _ => {}
        }
    }
}
