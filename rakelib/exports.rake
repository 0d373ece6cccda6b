# frozen_string_literal: true

require "digest"

namespace :test do
  cache = File.join(ENV.fetch("XDG_CACHE_HOME") { File.join(Dir.home, ".cache") }, "rbsight")
  # Later versions of Go compile pprof on first use, which takes half a minute.
  programs = %w[go-nocgo=1.23 nodejs=24]
  prefix = File.join(cache, "readers-#{Digest::SHA256.hexdigest(programs.join)[0, 8]}")
  npm_folder = File.expand_path("tmp/export-readers")
  path = [File.join(prefix, "bin"), File.join(npm_folder, "node_modules/.bin"), ENV.fetch("PATH")].join(":")

  file File.join(prefix, "bin/go") do
    rm_rf prefix
    sh "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel",
       "conda-forge", *programs
  end

  file File.join(npm_folder, "node_modules/.package-lock.json") => "test/report/export/package-lock.json" do
    mkdir_p npm_folder
    cp Dir["test/report/export/package*.json"], npm_folder
    sh({ "PATH" => path }, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", chdir: npm_folder)
  end

  desc "Read every export with its real tool (SURVIVAL=all for every program; needs micromamba, Graphviz, Valgrind)"
  task exports: [:compile, File.join(prefix, "bin/go"), File.join(npm_folder, "node_modules/.package-lock.json")] do
    ENV.update("READERS_PATH" => path, "NODE_PATH" => File.join(npm_folder, "node_modules"))
    minitest(Dir["test/report/export/*_check.rb"])
  end
end
