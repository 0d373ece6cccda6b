# frozen_string_literal: true

node_modules = "node_modules/.package-lock.json"

file node_modules => "package-lock.json" do
  # The linters and the viewer's tests may start together.
  File.open("package-lock.json") do |lock|
    lock.flock(File::LOCK_EX)
    next if uptodate?(node_modules, [lock.path])

    sh "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", verbose: false
  end
end

def npm_tool(name, *arguments) = sh("node_modules/.bin/#{name}", *arguments, verbose: false)

def bundle_scripts(folder)
  entries = { boot: "boot", main: "main", diff: "diff/main" }
            .map { |name, file| "#{name}=lib/rbsight/viewer/js/#{file}.js" }
  npm_tool "esbuild", *entries, "--bundle", "--target=es2023", "--log-level=warning", "--outdir=#{folder}",
           "--banner:js=// Made by `bin/rake viewer:bundle`."
end

bundle = "lib/rbsight/viewer/bundle"

namespace :viewer do
  desc "Make the pages' scripts, which are committed, from lib/rbsight/viewer/js (needs Node.js)"
  task(bundle: node_modules) { bundle_scripts(bundle) }
end

namespace :lint do
  desc "Check that the committed scripts are those that viewer:bundle makes (needs Node.js)"
  task bundle: node_modules do
    require "tmpdir"
    Dir.mktmpdir("rbsight-bundle") do |folder|
      bundle_scripts(folder)
      stale = Dir.children(folder).reject { identical?(File.join(folder, _1), File.join(bundle, _1)) }
      raise "#{stale.join(", ")} out of date: run bin/rake viewer:bundle" if stale.any?
    end
  end

  desc "Check the JavaScript with ESLint, and its layout and the CSS with Prettier (needs Node.js)"
  task eslint: node_modules do
    npm_tool "eslint", "--max-warnings=0", "."
    npm_tool "prettier", "--log-level=warn", "--check", "lib/rbsight/viewer/{js,css}/**", "{.,bench,test/viewer}/*.js"
  end

  desc "Check the viewer's types (needs Node.js)"
  task(tsc: node_modules) { npm_tool "tsc" }
end

namespace :test do
  desc "Use the HTML reports in Chromium and Firefox (SURVIVAL=all for every program; needs Node.js and both)"
  task viewer: [:compile, "lint:bundle"] do
    require "tmpdir"
    Dir.mktmpdir("rbsight-pages") do |folder|
      ruby "-Ilib", "test/viewer/make_pages.rb", folder, verbose: false
      checks = Dir["test/viewer/*_check.js"]
      # Firefox is the slower, so it has those about layout and input.
      { "chromium" => checks, "firefox" => checks.grep(/answers|use|widths|diff/) }.each do |engine, files|
        sh({ "PAGES" => folder, "ENGINE" => engine }, "node", "--test", "--test-reporter=spec", "--test-concurrency=2",
           *files, verbose: false)
      end
    end
  end
end

namespace :bench do
  desc "Measure the viewer on a million nodes (RUNS=5; needs Node.js and Chromium)"
  task(viewer: [:prepare, node_modules]) { ruby "-Ilib", "bench/viewer.rb", verbose: false }
end

task bench: "bench:viewer"
