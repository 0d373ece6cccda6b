# frozen_string_literal: true

namespace :test do
  desc "Run every recorder under GC.stress, for 1,000 cycles and on three gems' own tests (needs Ruby 3.2 or later)"
  task hardening: :compile do
    ENV.update(GemSet.named("hardening").install.env)
    minitest(Dir["test/hardening/*_check.rb"] - ["test/hardening/memcheck_check.rb"])
  end

  desc "Run every recorder under ruby_memcheck (needs Valgrind and Ruby 3.2 or later)"
  task memcheck: :compile do
    ENV.update(GemSet.named("hardening").install.env)
    minitest(["test/hardening/memcheck_check.rb"])
  end
end
