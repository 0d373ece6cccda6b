# frozen_string_literal: true

namespace :web do
  task(:gems) { GemSet.named("web").install }
end

namespace :test do
  desc "Record a Rails app under Puma, with its jobs and tests (needs Ruby 3.2 or later)"
  task(web: ["compile", "web:gems"]) { minitest(Dir["test/web/*_check.rb"]) }
end
