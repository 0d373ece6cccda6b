# frozen_string_literal: true

require_relative "support/extension"

desc "Build the C extension for this Ruby"
task :compile do
  target = "lib/rbsight/#{RUBY_VERSION[/\A\d+\.\d+/]}/rbsight.#{RbConfig::CONFIG["DLEXT"]}"
  Extension.new("ext/rbsight", "tmp/build/#{RUBY_VERSION}").build(target)
end

desc "Remove what was built, for every Ruby"
task :clean do
  rm_rf ["tmp/build", *Dir["lib/rbsight/[0-9]*.[0-9]*"]]
end
