# frozen_string_literal: true

require_relative "support/extension"

desc "Build the C extension for this Ruby"
task :compile do
  Extension.new("ext/rbsight", "tmp/build/#{RUBY_VERSION}").build(Extension.library)
end

desc "Remove what was built, for every Ruby"
task :clean do
  rm_rf ["tmp/build", *Dir["lib/rbsight/[0-9]*.[0-9]*"]]
end
