//! DSSE envelopes, signed with the data folder's Ed25519 key; and receipts, which hold an in-toto statement.

use std::io;
use std::path::Path;

use base64::prelude::*;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use reeve_contracts::{
    ApiError, Attested, Envelope, ErrorCode, Receipt, ReceiptCheck, ReceiptStatus, Result, Signature,
};
use serde_json::{Value, json};

use crate::basics::{lock, to_base64};
use crate::folders::write_atomically;

pub const PUBLIC_KEY_FILE: &str = "receipt.pub";
const PRIVATE_KEY_FILE: &str = "receipt.key";
const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:reeve:receipt:v1";

/// DSSE signs the type with the payload, each after its length.
fn signed_bytes(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len()).as_bytes(), payload].concat()
}

/// Made on first use. A key that cannot be read is never replaced.
fn own_key(data: &Path) -> Result<(SigningKey, String)> {
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let (_held, path) = (lock(&ONE_AT_A_TIME), data.join(PRIVATE_KEY_FILE));
    if !path.exists() {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let pem = SigningKey::from_bytes(&secret)
            .to_pkcs8_pem(LineEnding::LF)
            .map_err(|error| io::Error::other(error.to_string()))?;
        write_atomically(&path, pem.as_bytes())?;
    }
    let key = SigningKey::from_pkcs8_pem(&std::fs::read_to_string(&path)?).map_err(|error| {
        ApiError::new(ErrorCode::InvalidConfig, format!("{} is no Ed25519 key: {error}", path.display()))
            .hint("Put it back, or remove it to get a new one.")
    })?;
    let public =
        key.verifying_key().to_public_key_pem(LineEnding::LF).map_err(|error| io::Error::other(error.to_string()))?;
    if !std::fs::read_to_string(data.join(PUBLIC_KEY_FILE)).is_ok_and(|saved| saved == public) {
        write_atomically(&data.join(PUBLIC_KEY_FILE), public.as_bytes())?;
    }
    Ok((key, public))
}

/// As an envelope names it.
pub fn own_keyid(data: &Path) -> Result<String> {
    Ok(hex::encode(own_key(data)?.0.verifying_key()))
}

/// Also gives the public key, as PEM.
pub fn seal(data: &Path, payload_type: &str, payload: &impl serde::Serialize) -> Result<(Envelope, String)> {
    let ((key, public_key), payload) = (own_key(data)?, serde_json_canonicalizer::to_vec(payload)?);
    let signature = Signature {
        keyid: hex::encode(key.verifying_key()),
        sig: to_base64(key.sign(&signed_bytes(payload_type, &payload)).to_bytes()),
    };
    let envelope =
        Envelope { payload_type: payload_type.into(), payload: to_base64(payload), signatures: vec![signature] };
    Ok((envelope, public_key))
}

pub fn sign(data: &Path, attested: &Attested) -> Result<Receipt> {
    let mut digest = json!({"gitTree": attested.verdict.tree});
    if let Some(commit) = attested.pushed.as_ref().or(attested.landed.as_ref()) {
        digest["gitCommit"] = json!(commit);
    }
    let subject = json!([{"name": attested.target, "digest": digest}]);
    let statement =
        json!({"_type": STATEMENT_TYPE, "subject": subject, "predicateType": PREDICATE_TYPE, "predicate": attested});
    let (envelope, public_key) = seal(data, PAYLOAD_TYPE, &statement)?;
    Ok(Receipt { envelope, markdown: reeve_core::report::markdown(attested), public_key })
}

pub fn public_key(pem: &str) -> Result<VerifyingKey> {
    // A key that was pasted from a terminal or a CI setting has spaces around its lines.
    let lines: Vec<_> = pem.trim_start_matches('\u{feff}').trim().lines().map(str::trim).collect();
    VerifyingKey::from_public_key_pem(&lines.join("\n")).map_err(|error| {
        ApiError::new(ErrorCode::InvalidRequest, format!("The key is no Ed25519 public key in PEM: {error}"))
    })
}

/// Needs no supervisor and no network. `trusted` is a public key as PEM.
pub fn verify_receipt(file: &[u8], trusted: Option<&str>) -> Result<ReceiptCheck> {
    let trusted = trusted.map(public_key).transpose().map_err(|error| error.hint("`reeve receipt key` prints one."))?;
    let (status, message, keyid, attested) = match open(file, trusted) {
        Err(problem) => (ReceiptStatus::Invalid, problem, None, None),
        Ok((signer, attested)) if Some(signer) == trusted => (
            ReceiptStatus::Verified,
            "It is intact, and signed by the trusted key".into(),
            Some(signer),
            Some(attested),
        ),
        Ok((signer, attested)) => (
            ReceiptStatus::UnknownSigner,
            "It is intact, but anyone could have made it: its key is not a trusted one".into(),
            Some(signer),
            Some(attested),
        ),
    };
    Ok(ReceiptCheck { status, message, keyid: keyid.map(hex::encode), attested })
}

/// The signer, the payload's type and the payload of an envelope that is intact.
pub fn unseal(file: &[u8], trusted: Option<VerifyingKey>) -> Result<(VerifyingKey, String, Vec<u8>), String> {
    let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let envelope: Envelope =
        serde_json::from_slice(json).map_err(|error| format!("It is no DSSE envelope in UTF-8 JSON: {error}"))?;
    // DSSE allows either alphabet.
    let decode = |text: &str| BASE64_STANDARD.decode(text).or_else(|_| BASE64_URL_SAFE.decode(text)).ok();
    let payload = decode(&envelope.payload).ok_or("Its payload is not base64")?;
    let signed = signed_bytes(&envelope.payload_type, &payload);
    let named = envelope
        .signatures
        .iter()
        .filter_map(|it| VerifyingKey::try_from(hex::decode(&it.keyid).ok()?.as_slice()).ok());
    let signatures: Vec<_> = envelope
        .signatures
        .iter()
        .take(16)
        .filter_map(|it| ed25519_dalek::Signature::from_slice(&decode(&it.sig)?).ok())
        .collect();
    let mut keys = trusted.into_iter().chain(named.take(16));
    let signer = keys.find(|key| signatures.iter().any(|signature| key.verify_strict(&signed, signature).is_ok()));
    let signer = signer.ok_or("Its signature does not match: it was altered, or never signed")?;
    Ok((signer, envelope.payload_type, payload))
}

fn open(file: &[u8], trusted: Option<VerifyingKey>) -> Result<(VerifyingKey, Attested), String> {
    let (signer, payload_type, payload) = unseal(file, trusted)?;
    let statement: Value = serde_json::from_slice(&payload).unwrap_or_default();
    if payload_type != PAYLOAD_TYPE
        || statement["_type"] != STATEMENT_TYPE
        || statement["predicateType"] != PREDICATE_TYPE
    {
        return Err("It is signed, but is no receipt of Reeve's".into());
    }
    Ok((
        signer,
        serde_json::from_value(statement["predicate"].clone())
            .map_err(|error| format!("Its statement is malformed: {error}"))?,
    ))
}
