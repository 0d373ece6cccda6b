# frozen_string_literal: true

namespace :test do
  desc "Run scripts under rbsight/ruby_prof and under the real ruby-prof 2, and compare (needs Ruby 3.2 or later)"
  task ruby_prof: :compile do
    gems = GemSet.named("ruby-prof").install
    version = gems.version_of("ruby-prof")
    abort "Ruby #{RUBY_VERSION} gets ruby-prof #{version}; run this on a later one" unless version.start_with?("2.")

    ENV["RUBY_PROF_GEMS"] = gems.home
    minitest(Dir["test/ruby_prof/*_check.rb"])
  end
end
