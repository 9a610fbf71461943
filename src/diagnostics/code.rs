//! The kinds of diagnostic. A code's name is stable, so that scripts can filter on it.

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        /// One kind of problem, whatever its severity.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    // Files and syntax.
    UnreadableFile "unreadable-file",
    OutsideRoot "outside-root",
    Syntax "syntax",
    Limit "limit",
    DuplicateKey "duplicate-key",
    UnknownDialect "unknown-dialect",
    NotInstalled "not-installed",

    // Mistakes in a template.
    BadVersion "bad-version",
    BadStructure "bad-structure",
    UnknownKey "unknown-key",
    UnknownFunction "unknown-function",
    BadArguments "bad-arguments",
    UnknownType "unknown-type",
    UnknownProperty "unknown-property",
    UnknownAttribute "unknown-attribute",
    UnknownParameter "unknown-parameter",
    UnknownResource "unknown-resource",
    UnknownLocal "unknown-local",
    UnknownModule "unknown-module",
    UnknownProvider "unknown-provider",
    InstanceKey "instance-key",
    OutOfPlace "out-of-place",
    UnknownCondition "unknown-condition",
    MissingProperty "missing-property",
    ConflictingProperties "conflicting-properties",
    BadValue "bad-value",
    FailedConstraint "failed-constraint",
    FailedFunction "failed-function",
    SwitchedOff "switched-off",
    Cycle "cycle",
    NoEffect "no-effect",

    // Providers.
    Provider "provider",
    Provisioner "provisioner",
    ProviderFault "provider-fault",
    Untrusted "untrusted",

    // Differences between the source and the target.
    UnsupportedType "unsupported-type",
    UnsupportedProperty "unsupported-property",
    UnsupportedAttribute "unsupported-attribute",
    UnsupportedFunction "unsupported-function",
    UnsupportedValue "unsupported-value",
    UncheckedConstraint "unchecked-constraint",
    RestrictedValue "restricted-value",
    GeneratedName "generated-name",
    Renamed "renamed",
    NameOrId "name-or-id",
    SecretInState "secret-in-state",
    UserData "user-data",
    ConfigId "config-id",
    Lifecycle "lifecycle",
    Handling "handling",
    OtherCloud "other-cloud",
    Unicode "unicode",
    KeptInHeat "kept-in-heat",
    NotCompared "not-compared",

    // Running a stack.
    NotRun "not-run",
    Signal "signal",
    State "state",
    Stopped "stopped",

    // Taking over a live stack.
    NotAdopted "not-adopted",
    Unmanaged "unmanaged",
}
