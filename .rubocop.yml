AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - "node_modules/**/*"
    - "tmp/**/*"
    - "vendor/**/*"
    # Programs to be profiled, which are odd on purpose.
    - "bench/workloads/**/*"
    - "test/programs/**/*"

Layout/LineLength:
  Max: 120

Metrics/AbcSize:
  Max: 35

Metrics/BlockLength:
  Exclude:
    - "rakelib/*.rake"

Metrics/ClassLength:
  Max: 200

Metrics/CyclomaticComplexity:
  Max: 12

Metrics/MethodLength:
  Max: 25
  CountAsOne: [array, hash, heredoc]

Metrics/ModuleLength:
  Max: 200

Metrics/ParameterLists:
  CountKeywordArgs: false

Metrics/PerceivedComplexity:
  Max: 12

# Named after their gems.
Naming/FileName:
  Exclude:
    - "gemfiles/*"

Style/Documentation:
  # Namespaces, whose folders docs/architecture.md describes.
  AllowedConstants: [Rbsight, Analysis, Attach, Diff, OnJRuby, Pyroscope, Recording, Report]
  Exclude:
    - "test/**/*"

# Table rows read better with positional fields.
Style/FormatStringToken:
  Enabled: false

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
