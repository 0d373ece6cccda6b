# frozen_string_literal: true

target :lib do
  signature "sig"
  check "lib"

  library "did_you_mean", "erb", "fileutils", "io-console", "json", "optparse", "shellwords", "tmpdir", "zlib"
end
