# frozen_string_literal: true

require_relative "support/layouts"

desc "Generate the table of CRuby's layouts from the header gem"
task(:layouts) { File.write(Layouts::TABLE, Layouts.new.table) }

namespace :layouts do
  desc "Save the memory of a waiting program under every supported Ruby, for tests and the fuzzer"
  task(fixtures: :compile) { ruby "test/attach/save_memory.rb", *Layouts.programs }

  desc "Check that the table of CRuby's layouts is current"
  task(:check) do
    abort "#{Layouts::TABLE} is out of date: rake layouts" if File.read(Layouts::TABLE) != Layouts.new.table
  end
end

namespace :test do
  desc "Read every supported Ruby from outside, with this one"
  task outside: ["compile", "layouts:check"] do
    ENV["RBSIGHT_TARGET_RUBIES"] = Layouts.programs.join(File::PATH_SEPARATOR)
    minitest(%w[test/attach/dump_test.rb test/attach/stacks_test.rb])
  end
end

namespace :bench do
  desc "Read a Rails app from outside, beside rbspy (needs micromamba and Ruby 3.3 or 3.4; BENCH_SECONDS=5)"
  task outside: ["compile", "web:gems"] do
    prefix = File.join(ENV.fetch("XDG_CACHE_HOME") { File.join(Dir.home, ".cache") }, "rbsight/rbspy")
    rbspy = File.join(prefix, "bin/rbspy")
    create = %w[micromamba create --yes --quiet --override-channels --channel conda-forge --prefix]
    sh(*create, prefix, "rbspy") unless File.executable?(rbspy)
    sh({ "RBSPY" => rbspy }, RbConfig.ruby, "bench/outside.rb")
  end
end
