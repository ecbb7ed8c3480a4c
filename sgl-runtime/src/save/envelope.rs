//! The header of a save. Every format version keeps it as it is, so that any version of sgl can
//! tell a newer save from a damaged one.

use twox_hash::XxHash3_64;

use super::LoadError;
use super::wire::{Reader, put_varint};

/// The latest format. It is version 1 with the game's own version before the body, and is written
/// only if there is one, so that other saves stay readable by every release.
pub const VERSION: u32 = 2;

/// The high byte and the line ending show up a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89SGL\r\n\x1a\n";

/// The magic, the file's length and the checksum, which covers everything after it.
const UNCHECKED: usize = 24;

/// Joins `parts` into a body, behind a header.
pub fn seal(game_version: u32, parts: &[&[u8]]) -> Vec<u8> {
    let mut versions = Vec::new();
    if game_version == 0 {
        versions.extend(1_u32.to_le_bytes());
    } else {
        versions.extend(VERSION.to_le_bytes());
        put_varint(&mut versions, game_version.into());
    }
    let body: usize = parts.iter().map(|part| part.len()).sum();
    let length = UNCHECKED + versions.len() + body;
    let mut file = Vec::with_capacity(length);
    file.extend(MAGIC);
    file.extend((length as u64).to_le_bytes());
    file.extend([0; 8]);
    file.extend(versions);
    for part in parts {
        file.extend_from_slice(part);
    }
    let (unchecked, checked) = file.split_at_mut(UNCHECKED);
    unchecked[UNCHECKED - 8..].copy_from_slice(&XxHash3_64::oneshot(checked).to_le_bytes());
    file
}

/// An intact save of a known format version.
pub struct Opened<'a> {
    pub game_version: u32,
    pub body: Reader<'a>,
}

pub fn open(file: &[u8]) -> Result<Opened<'_>, LoadError> {
    let has_magic = file.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic);
    let Some((unchecked, checked)) = file.split_at_checked(UNCHECKED) else {
        return Err(if has_magic {
            LoadError::CutShort
        } else {
            LoadError::NotASave
        });
    };
    let (words, _) = unchecked.as_chunks();
    let (length, checksum) = (u64::from_le_bytes(words[1]), u64::from_le_bytes(words[2]));

    // A checksum that holds proves that this is a whole save, whatever the magic and length say.
    match (checksum == XxHash3_64::oneshot(checked), has_magic) {
        (true, true) if length == file.len() as u64 => {}
        (false, false) => return Err(LoadError::NotASave),
        (false, true) if length > file.len() as u64 => return Err(LoadError::CutShort),
        _ => return Err(LoadError::Damaged),
    }

    let (version, body) = checked.split_first_chunk().ok_or(LoadError::Damaged)?;
    let mut body = Reader::new(body);
    let game_version = match u32::from_le_bytes(*version) {
        0 => return Err(LoadError::Damaged),
        1 => 0,
        VERSION => body.varint()?,
        version => return Err(LoadError::NewerVersion { version }),
    };
    Ok(Opened { game_version, body })
}
