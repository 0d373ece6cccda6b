# frozen_string_literal: true

diagnostic = Steep::Diagnostic::Ruby

# An empty literal is `untyped` inside, and is checked where it is returned or passed on.
levels = diagnostic.default.merge(diagnostic::UnannotatedEmptyCollection => nil)

target :lib do
  signature "sig"
  check "lib"

  library "delegate", "digest"
  library "did_you_mean", "erb", "fileutils", "io-console", "json", "optparse", "shellwords", "tmpdir", "zlib"
  library "net-http", "open3", "socket", "timeout", "uri"

  configure_code_diagnostics(levels)

  # Steep does not count a destructured parameter, as in `def keep(tables, (ids, rows))`. Calls are still checked.
  group :destructured_parameters do
    check "lib/rbsight/profile/context_filter.rb"
    configure_code_diagnostics(levels.merge(diagnostic::MethodArityMismatch => nil))
  end

  # Steep cannot look up `report::DEFAULTS` when `report` is one of several classes.
  group :constants_of_a_union do
    check "lib/rbsight/report/formats.rb"
    configure_code_diagnostics(levels.merge(diagnostic::UnknownConstant => nil))
  end
end
