//! The header of a save. Every format version keeps it as it is, so that any version of sgl can
//! tell a newer save from a damaged one.

use xxhash_rust::xxh3::xxh3_64;

use super::LoadError;

pub const VERSION: u32 = 1;

/// The high byte and the line ending show up a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89SGL\r\n\x1a\n";

/// The magic, the file's length and the checksum, which covers everything after it.
const UNCHECKED: usize = 24;

/// Joins `parts` into a body, behind a header.
pub fn seal(parts: &[&[u8]]) -> Vec<u8> {
    let body: usize = parts.iter().map(|part| part.len()).sum();
    let length = UNCHECKED + size_of_val(&VERSION) + body;
    let mut file = Vec::with_capacity(length);
    file.extend(MAGIC);
    file.extend((length as u64).to_le_bytes());
    file.extend([0; 8]);
    file.extend(VERSION.to_le_bytes());
    for part in parts {
        file.extend_from_slice(part);
    }
    let (unchecked, checked) = file.split_at_mut(UNCHECKED);
    unchecked[UNCHECKED - 8..].copy_from_slice(&xxh3_64(checked).to_le_bytes());
    file
}

/// Returns the body of an intact save of a known version.
pub fn open(file: &[u8]) -> Result<&[u8], LoadError> {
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
    match (checksum == xxh3_64(checked), has_magic) {
        (true, true) if length == file.len() as u64 => {}
        (false, false) => return Err(LoadError::NotASave),
        (false, true) if length > file.len() as u64 => return Err(LoadError::CutShort),
        _ => return Err(LoadError::Damaged),
    }

    let (version, body) = checked.split_first_chunk().ok_or(LoadError::Damaged)?;
    match u32::from_le_bytes(*version) {
        0 => Err(LoadError::Damaged),
        VERSION => Ok(body),
        version => Err(LoadError::NewerVersion { version }),
    }
}
