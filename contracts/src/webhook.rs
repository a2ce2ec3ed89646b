use crate::{Millis, OperationId, WorkspaceId};

words! {
    #[derive(Default)]
    pub enum WebhookFormat {
        /// JSON for a program.
        #[default]
        Plain,
        Slack,
        Discord,
    }

    /// What a webhook is told of.
    pub enum Occasion { NeedsYou, Landed, Failed }

    pub enum DeliveryStatus {
        Sending,
        Delivered,
        Failed,
        /// It may have arrived, so it is not sent again.
        Unknown,
    }
}

wire! {
    /// Its URL is a secret, and is in no record.
    pub struct Webhook {
        pub name: String,
        pub format: WebhookFormat,
        /// Of its URL.
        pub host: String,
        pub on: Vec<Occasion>,
        /// Null for the runs of every workspace.
        pub workspace: Option<WorkspaceId>,
        pub last: Option<Delivery>,
    }

    pub struct Delivery {
        /// Null for a test.
        pub occasion: Option<Occasion>,
        pub operation: Option<OperationId>,
        pub status: DeliveryStatus,
        pub attempts: u32,
        /// Such as "HTTP 204".
        pub detail: String,
        pub at: Millis,
    }
}
