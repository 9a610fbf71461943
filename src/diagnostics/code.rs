//! The kinds of diagnostic, each with its explanation. A code's name is stable, so that scripts can filter on it.

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal $advice:literal,)*) => {
        /// One kind of problem, whatever its severity.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $(#[doc = $meaning] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What a diagnostic of this kind says, in one sentence.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => $meaning,)*
                }
            }

            /// Why it comes about, and what to do.
            pub fn advice(self) -> &'static str {
                match self {
                    $(Self::$variant => $advice,)*
                }
            }
        }
    };
}

codes! {
    // Files and syntax.
    UnreadableFile "unreadable-file"
        "A file is missing, or cannot be read."
        "A path is relative to the file that names it, and its letter case counts. No URL is fetched: download the \
         file, and name the copy.",
    OutsideRoot "outside-root"
        "A template names a file outside its root, or in a hidden folder."
        "Converting copies files into the result, so a template may read only under its Git work tree, or else its \
         own folder. If you trust the template with more, pass `--root DIR`.",
    Syntax "syntax"
        "A file is not well-formed YAML, JSON, HCL or text."
        "The mistake is often above the place where the parser gave up: look for an unclosed quote or bracket, or a \
         line that is indented wrongly.",
    Limit "limit"
        "The input is larger, deeper or more work than stackport takes."
        "The message names the limit. Split the template, keep large data out of it, or look for a loop or an alias \
         that grows without end.",
    DuplicateKey "duplicate-key"
        "A name is declared or set twice."
        "Terraform refuses that. In YAML the last one wins, so the first has no effect. Remove or rename one of them.",
    UnknownDialect "unknown-dialect"
        "The file is not a template in any dialect that stackport reads."
        "A Heat template has `heat_template_version`, and a blueprint `tosca_definitions_version`. Give an \
         environment with `-e` and values with `--var-file`. `--from` names the dialect outright.",
    NotInstalled "not-installed"
        "A provider or a module that the stack needs is not on this machine."
        "`stackport init` installs providers, and `--plugin-dir` names a mirror. `tofu init` fetches remote modules.",

    // Mistakes in a template.
    BadVersion "bad-version"
        "A version is unknown, or does not meet a constraint."
        "For a template, write a version that its dialect has, and that has the functions you use. For a provider, \
         make the constraint, the lock file and the saved plan agree.",
    BadStructure "bad-structure"
        "A section or a block has not the form that the dialect asks for."
        "A required key or label is missing, or a list stands where a map should. Check the indentation first.",
    UnknownKey "unknown-key"
        "A section or a block has a key that the dialect does not know there."
        "Correct its spelling, or move it: a resource's properties belong under `properties`.",
    UnknownFunction "unknown-function"
        "A function does not exist, or not in this version of the dialect."
        "Correct its name, or raise the template's version. Heat takes a misspelt function, such as `getattr`, for \
         plain data, so that is only a warning, and almost always a mistake.",
    BadArguments "bad-arguments"
        "A function has the wrong number or kind of arguments."
        "Write the call in the form that the message shows.",
    UnknownType "unknown-type"
        "A resource's or an input's type does not exist."
        "`stackport types` lists Heat's and AOS's types. If an environment's `resource_registry` defines the type, \
         pass that file with `-e`.",
    UnknownProperty "unknown-property"
        "A resource sets a property that its type does not have."
        "`stackport types TYPE` lists the properties. Those of a nested template are its parameters.",
    UnknownAttribute "unknown-attribute"
        "An expression reads an attribute that its subject does not have."
        "`stackport types TYPE` lists the attributes. Those of a nested template or a module are its outputs.",
    UnknownParameter "unknown-parameter"
        "A parameter, input or variable is read or given, and is not declared."
        "Declare it, or correct the name. In a Heat environment, a value that only some templates take belongs under \
         `parameter_defaults`.",
    UnknownResource "unknown-resource"
        "A reference names a resource that is not there."
        "Correct the name. A template or a module sees only its own resources: pass others in as parameters.",
    UnknownLocal "unknown-local"
        "An expression reads a local value that is not defined."
        "Define it in a `locals` block of the same module, or correct the name.",
    UnknownModule "unknown-module"
        "An expression reads a module call that is not there."
        "Use the label of a `module` block of the same module.",
    UnknownProvider "unknown-provider"
        "A provider, or one of its aliased configurations, is not available here."
        "Declare it, and pass an alias to each module that uses it. A resource in the state needs its provider's \
         configuration until it is deleted.",
    InstanceKey "instance-key"
        "A reference lacks an index that it needs, or has one that it cannot take."
        "A block with `count` or `for_each` is read as `web[0]`, `web[\"a\"]` or `web[*]`, and any other as `web`.",
    OutOfPlace "out-of-place"
        "An expression reads something that is not available where it stands."
        "`count`, `each`, `self` and a dynamic block's item exist only inside their block, and a condition can read \
         only inputs. Move the expression, or pass the value in.",
    UnknownCondition "unknown-condition"
        "A condition is used, and is not defined."
        "Define it under `conditions` in the same template, or correct the name.",
    MissingProperty "missing-property"
        "A required property, argument or parameter has no value."
        "Set it. A parameter of a nested template that has no default must be given by the resource that nests it.",
    ConflictingProperties "conflicting-properties"
        "Two settings exclude or contradict each other."
        "Keep one of them. An old and a new spelling of the same property conflict too.",
    BadValue "bad-value"
        "A value has a type or a form that its place does not take."
        "The message says what is wanted. In YAML 1.1, unquoted `yes`, `0777` and `22:22` are not text: quote them.",
    FailedConstraint "failed-constraint"
        "A default or a given value breaks a constraint or a validation."
        "Give a value that meets it, or change the constraint.",
    FailedFunction "failed-function"
        "A function fails on the values that it gets."
        "The dialect's own tool fails on it too, though Heat may do so only once the stack runs. Correct the call or \
         the value.",
    SwitchedOff "switched-off"
        "A resource is read where its condition is false."
        "Put the reader under the same condition, or choose another value with `if`.",
    Cycle "cycle"
        "Resources, values or templates need each other in a circle."
        "The message shows each reference of the circle, and `stackport graph` draws it. Remove one, as by making a \
         port or an association a resource of its own.",
    NoEffect "no-effect"
        "The dialect's own tool accepts this, and ignores it."
        "The result ignores it too. If it was meant to have an effect, correct it; otherwise remove it.",

    // Providers.
    Provider "provider"
        "A provider has refused a request, or warns about one."
        "The words are the provider's, and often the cloud's. What was built stays in the state, so mend the cause \
         and apply again.",
    Provisioner "provisioner"
        "A provisioner has failed."
        "Its output is above the message. A resource whose provisioner fails at creation is replaced by the next \
         apply, unless it has `on_failure = continue`.",
    ProviderFault "provider-fault"
        "A provider did not start, ended midway, or broke Terraform's rules for plans."
        "Plan again. If the fault stays, try another version of the provider, and tell its authors.",
    Untrusted "untrusted"
        "A provider does not match its signature, its checksum or the lock file."
        "Do not run it until you know why. `stackport init` installs a checked copy.",

    // Differences between the source and the target.
    UnsupportedType "unsupported-type"
        "The target has no equal of a resource type."
        "Accept the stand-in that the message offers with `--allow`, leave the resource in Heat with \
         `--keep-in-heat`, or write the rest with `--partial` and this part by hand.",
    UnsupportedProperty "unsupported-property"
        "The target cannot set a property."
        "Without it another resource would be built. Remove it, accept the stand-in that the message offers with \
         `--allow`, or use `--keep-in-heat`.",
    UnsupportedAttribute "unsupported-attribute"
        "The target cannot read an attribute."
        "Read one that `stackport types TYPE` lists as converted. For an output, `--allow loose-outputs` gives the \
         nearest value.",
    UnsupportedFunction "unsupported-function"
        "The target cannot compute an expression."
        "Write it with simpler functions, or compute the value outside and pass it as a parameter.",
    UnsupportedValue "unsupported-value"
        "The target has the setting, but not this value of it, or not a computed one."
        "Write the value out, or choose another. The message names any stand-in.",
    UncheckedConstraint "unchecked-constraint"
        "The result does not enforce a constraint of the source, or does so later."
        "Good values build the same. A bad one is refused later, by a look-up or the cloud, or not at all.",
    RestrictedValue "restricted-value"
        "The result is right only for some values of an input, and refuses the others."
        "To use another value, convert again with it.",
    GeneratedName "generated-name"
        "A resource has no name of its own, and gets another than the source's tool would make up."
        "The name comes from the stack's and the resource's, with no random tail. Give each copy of the stack its own \
         `--stack-name`, or set `name`.",
    Renamed "renamed"
        "A name is not legal in the target, and has been changed."
        "Use the new name where you give values or read outputs.",
    NameOrId "name-or-id"
        "The source takes a name or an id here, and the target only one of them."
        "Give the kind that the message names.",
    SecretInState "secret-in-state"
        "A secret will be stored or shown outside the cloud: in a state, a plan or a template."
        "Guard that file, keep it out of version control, and give secrets as values, never as defaults.",
    UserData "user-data"
        "A server's user data is delivered or applied in another way."
        "Heat's default format wraps the data for its own tools, and never applies a `#cloud-config`. With \
         `user_data_format: RAW`, cloud-init gets the same from either tool.",
    ConfigId "config-id"
        "The id of a software config is used, and without Heat there is no such id."
        "Use the config only as user data or as a MIME part. `--allow config-as-text` puts its text in the id's place.",
    Lifecycle "lifecycle"
        "A resource is built the same, but updated or deleted in another way."
        "Read the message before the first change or destroy. Where data could be lost, this is a loss.",
    Handling "handling"
        "The same is built, with a difference in handling that you should know."
        "There is nothing to change, unless you rely on what the message describes.",
    OtherCloud "other-cloud"
        "Something belongs to the old cloud, and does not move to the new one by itself."
        "Images, flavors, zones and the like need the new cloud's values: start a table with `--write-map`, fill it \
         in, and pass it with `--map`.",
    Unicode "unicode"
        "Text beyond ASCII would have other bytes in the target."
        "Terraform composes all text (NFC), and Heat escapes or hashes it in its own ways. Save the text as composed \
         UTF-8, or pass it as base64.",
    KeptInHeat "kept-in-heat"
        "With `--keep-in-heat`, this stays in a Heat stack that the result manages."
        "The message says why. To keep less, accept the stand-in of the first cause with `--allow`.",
    NotCompared "not-compared"
        "`diff` could not compare this part."
        "Its verdict does not cover the part. Give values for the inputs that lack them, or compare it by hand.",

    // Running a stack.
    NotRun "not-run"
        "The engine does not run this feature."
        "Remove it, or convert the stack to Terraform and run that with OpenTofu, which reads the same state.",
    Signal "signal"
        "A wait condition cannot get its signals, has timed out, or was told of a failure."
        "`apply` needs `--signal-listen` with an address that the servers can reach, and `--signal-url` behind NAT. \
         After a timeout, see the server's console log, and apply again.",
    State "state"
        "The state cannot be read, locked, written or moved as asked."
        "Do not delete the state or its journal: they are the record of what was built. Follow the message.",
    Stopped "stopped"
        "The run was stopped before its end."
        "What was built is in the state. Run the same command again.",

    // Taking over a live stack.
    NotAdopted "not-adopted"
        "A live resource cannot be matched to exactly one object in the state."
        "Nothing was written, and the stack is unchanged. Update the stack to do without the resource, or repair it, \
         and adopt again.",
    Unmanaged "unmanaged"
        "Something in the cloud is not in the adopted configuration, so no plan will show it."
        "Import it into Terraform, or delete it, after the release.",
}
