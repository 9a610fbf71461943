//! The fields that we use of the messages of protocols 5 and 6, by their numbers in `tfplugin5` and `tfplugin6`.

use std::collections::{BTreeMap, HashMap};

/// Each field is `name: Type = number` and then what `#[prost]` says of its kind.
macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $ty:ty = $tag:literal ($($kind:tt)*),)* })*) => {$(
        $(#[$doc])*
        #[derive(PartialEq, prost::Message)]
        pub struct $name {
            $(#[prost($($kind)*, tag = $tag)] pub $field: $ty,)*
        }
    )*};
}

messages! {
    DynamicValue {
        msgpack: Vec<u8> = 1 (bytes = "vec"),
        json: Vec<u8> = 2 (bytes = "vec"),
    }
    RawState {
        json: Vec<u8> = 1 (bytes = "vec"),
        flat: BTreeMap<String, String> = 2 (btree_map = "string, string"),
    }
    Diagnostic {
        severity: i32 = 1 (int32),
        summary: Vec<u8> = 2 (bytes = "vec"),
        detail: Vec<u8> = 3 (bytes = "vec"),
        path: Option<AttributePath> = 4 (message, optional),
    }
    AttributePath {
        steps: Vec<PathStep> = 1 (message, repeated),
    }
    PathStep {
        attribute: Option<String> = 1 (string, optional),
        key: Option<String> = 2 (string, optional),
        index: Option<i64> = 3 (int64, optional),
    }
    ClientCapabilities {
        write_only_attributes: bool = 2 (bool),
    }
    Timestamp {
        seconds: i64 = 1 (int64),
    }
    /// The reply of each call that gives nothing else.
    Verdict {
        diagnostics: Vec<Diagnostic> = 1 (message, repeated),
    }

    /// Each schema stays encoded until it is needed, since a large provider has thousands.
    Schemas {
        provider: Vec<u8> = 1 (bytes = "vec"),
        resources: HashMap<String, Vec<u8>> = 2 (map = "string, bytes"),
        data_sources: HashMap<String, Vec<u8>> = 3 (map = "string, bytes"),
        diagnostics: Vec<Diagnostic> = 4 (message, repeated),
        capabilities: Option<ServerCapabilities> = 6 (message, optional),
        functions: HashMap<String, Function> = 7 (map = "string, message"),
        ephemeral: HashMap<String, Vec<u8>> = 8 (map = "string, bytes"),
    }
    ServerCapabilities {
        plan_destroy: bool = 1 (bool),
    }
    Schema {
        version: i64 = 1 (int64),
        block: Option<Block> = 2 (message, optional),
    }
    /// An attribute is read both as [`Attribute`] and as the extension of its protocol.
    Block {
        attributes: Vec<Vec<u8>> = 2 (bytes = "vec", repeated),
        blocks: Vec<NestedBlock> = 3 (message, repeated),
    }
    NestedBlock {
        name: String = 1 (string),
        block: Option<Block> = 2 (message, optional),
        nesting: i32 = 3 (int32),
        least: i64 = 4 (int64),
        most: i64 = 5 (int64),
    }
    Attribute {
        name: String = 1 (string),
        ty: Vec<u8> = 2 (bytes = "vec"),
        required: bool = 4 (bool),
        optional: bool = 5 (bool),
        computed: bool = 6 (bool),
        sensitive: bool = 7 (bool),
    }
    AttributeOfFive {
        write_only: bool = 10 (bool),
    }
    AttributeOfSix {
        nested: Option<NestedType> = 10 (message, optional),
        write_only: bool = 11 (bool),
    }
    NestedType {
        attributes: Vec<Vec<u8>> = 1 (bytes = "vec", repeated),
        nesting: i32 = 3 (int32),
    }
    Function {
        parameters: Vec<Parameter> = 1 (message, repeated),
        variadic: Option<Parameter> = 2 (message, optional),
        result: Option<Return> = 3 (message, optional),
    }
    Parameter {
        name: String = 1 (string),
        ty: Vec<u8> = 2 (bytes = "vec"),
        allows_null: bool = 3 (bool),
    }
    Return {
        ty: Vec<u8> = 1 (bytes = "vec"),
    }

    ValidateProvider {
        config: Option<DynamicValue> = 1 (message, optional),
    }
    ProviderValidated {
        diagnostics: Vec<Diagnostic> = 2 (message, repeated),
    }
    Configure {
        terraform_version: String = 1 (string),
        config: Option<DynamicValue> = 2 (message, optional),
        capabilities: Option<ClientCapabilities> = 3 (message, optional),
    }
    /// Validates any kind, reads a data source, or opens an ephemeral resource.
    Configured {
        type_name: String = 1 (string),
        config: Option<DynamicValue> = 2 (message, optional),
        capabilities: Option<ClientCapabilities> = 3 (message, optional),
    }
    Upgrade {
        type_name: String = 1 (string),
        version: i64 = 2 (int64),
        state: Option<RawState> = 3 (message, optional),
    }
    Move {
        provider: String = 1 (string),
        from: String = 2 (string),
        version: i64 = 3 (int64),
        state: Option<RawState> = 4 (message, optional),
        to: String = 5 (string),
        private: Vec<u8> = 6 (bytes = "vec"),
    }
    Read {
        type_name: String = 1 (string),
        state: Option<DynamicValue> = 2 (message, optional),
        private: Vec<u8> = 3 (bytes = "vec"),
    }
    /// The reply to a read and to a move.
    State {
        state: Option<DynamicValue> = 1 (message, optional),
        diagnostics: Vec<Diagnostic> = 2 (message, repeated),
        private: Vec<u8> = 3 (bytes = "vec"),
    }
    /// The reply to an upgrade and to the reading of a data source.
    BareState {
        state: Option<DynamicValue> = 1 (message, optional),
        diagnostics: Vec<Diagnostic> = 2 (message, repeated),
    }
    /// Plans or applies.
    Change {
        type_name: String = 1 (string),
        prior: Option<DynamicValue> = 2 (message, optional),
        wanted: Option<DynamicValue> = 3 (message, optional),
        config: Option<DynamicValue> = 4 (message, optional),
        private: Vec<u8> = 5 (bytes = "vec"),
    }
    Planned {
        state: Option<DynamicValue> = 1 (message, optional),
        requires_replace: Vec<AttributePath> = 2 (message, repeated),
        private: Vec<u8> = 3 (bytes = "vec"),
        diagnostics: Vec<Diagnostic> = 4 (message, repeated),
        is_legacy: bool = 5 (bool),
    }
    Applied {
        state: Option<DynamicValue> = 1 (message, optional),
        private: Vec<u8> = 2 (bytes = "vec"),
        diagnostics: Vec<Diagnostic> = 3 (message, repeated),
        is_legacy: bool = 4 (bool),
    }
    Import {
        type_name: String = 1 (string),
        id: String = 2 (string),
    }
    Imported {
        objects: Vec<ImportedObject> = 1 (message, repeated),
        diagnostics: Vec<Diagnostic> = 2 (message, repeated),
    }
    ImportedObject {
        state: Option<DynamicValue> = 2 (message, optional),
        private: Vec<u8> = 3 (bytes = "vec"),
    }
    Opened {
        diagnostics: Vec<Diagnostic> = 1 (message, repeated),
        renew_at: Option<Timestamp> = 2 (message, optional),
        result: Option<DynamicValue> = 3 (message, optional),
        private: Vec<u8> = 4 (bytes = "vec"),
    }
    /// Renews or closes an ephemeral resource.
    Held {
        type_name: String = 1 (string),
        private: Vec<u8> = 2 (bytes = "vec"),
    }
    Renewed {
        diagnostics: Vec<Diagnostic> = 1 (message, repeated),
        renew_at: Option<Timestamp> = 2 (message, optional),
        private: Vec<u8> = 3 (bytes = "vec"),
    }
    Call {
        name: String = 1 (string),
        arguments: Vec<DynamicValue> = 2 (message, repeated),
    }
    Called {
        result: Option<DynamicValue> = 1 (message, optional),
        error: Option<CallError> = 2 (message, optional),
    }
    CallError {
        text: String = 1 (string),
    }
}
