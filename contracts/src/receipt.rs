use crate::{Answer, Consent, Flow, Handoff, Instance, Millis, Oid, OperationId, Verdict};

words! {
    pub enum ReceiptStatus {
        Verified,
        /// It is malformed, or was altered after it was signed.
        Invalid,
        /// It is intact, but not signed by a key that you gave or hold.
        UnknownSigner,
    }
}

wire! {
    /// A DSSE envelope around an in-toto statement, whose predicate is an [`Attested`].
    #[serde(rename_all = "camelCase")]
    pub struct Envelope {
        pub payload_type: String,
        /// In base64.
        pub payload: String,
        pub signatures: Vec<Signature>,
    }

    pub struct Signature {
        /// The Ed25519 public key, in hex.
        #[serde(default)]
        pub keyid: String,
        /// In base64.
        pub sig: String,
    }

    /// What was asked, run, checked, approved and landed.
    pub struct Attested {
        pub operation: OperationId,
        pub objective: String,
        pub target: String,
        pub agents: Vec<Instance>,
        pub verdict: Verdict,
        pub consent: Option<Consent>,
        /// People's answers to the run's requests; the last 200.
        pub approvals: Vec<Answered>,
        /// Null until it has landed.
        pub landed: Option<Oid>,
        /// The address of its pull request.
        #[serde(default)]
        pub pull_request: Option<String>,
        /// The commit with the verdict's tree, if that was pushed. `landed` is then what GitHub made of it.
        #[serde(default)]
        pub pushed: Option<Oid>,
        pub journal: JournalHead,
        /// Of a factory's run: the steps taken, and the handoffs between them.
        #[serde(default)]
        pub flow: Option<Flow>,
        #[serde(default)]
        pub handoffs: Vec<Handoff>,
    }

    pub struct Answered {
        pub request: String,
        pub answer: Answer,
        pub by: Option<String>,
        pub at: Millis,
    }

    pub struct JournalHead {
        pub seq: u64,
        pub hash: String,
    }

    pub struct Receipt {
        pub envelope: Envelope,
        /// The same, for people.
        pub markdown: String,
        /// As PEM.
        pub public_key: String,
    }

    pub struct ReceiptCheck {
        pub status: ReceiptStatus,
        pub message: String,
        pub keyid: Option<String>,
        /// Null if it is invalid.
        pub attested: Option<Attested>,
    }
}
