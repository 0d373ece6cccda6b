# frozen_string_literal: true

require_relative "../test_helper"

# Whatever is public can never change, so nothing becomes public by accident.
class SurfaceTest < TestCase
  # Each name, with its methods, less those that any object or Struct has.
  PUBLIC = <<~TEXT
    Rbsight .call_sites .label .pause .paused? .profile .recording? .resume .start .stop
    Rbsight::Assertions assert_monomorphic assert_no_cache_invalidation
    Rbsight::CallSite arguments cache called_from_c calls cause column file kind line location misses name receivers
      state within
    Rbsight::CallSite::Arguments block_argument keyword_splat keywords length splat
    Rbsight::CallSite::Cache owner receiver_class state target
    Rbsight::CallSite::Receiver calls class_name singleton target
    Rbsight::Error
    Rbsight::FormatError
    Rbsight::Matchers invalidate_caches keep_monomorphic
    Rbsight::Profile .load .merge duration_ns filter losses measure mode node_count report save sites
    Rbsight::Rack call
    Rbsight::VERSION
  TEXT
  # Where the manual describes each name that has methods.
  PASSAGES = { "Rbsight" => /^\| `rbsight` \|.*/, "Rbsight::Profile" => /^## Profile\n.*?^## /m,
               "Rbsight::CallSite" => /^\| `CallSite` \|.*?\n\n/m, "Rbsight::CallSite::Arguments" => /`Arguments`.*/,
               "Rbsight::CallSite::Cache" => /`Cache`.*/, "Rbsight::CallSite::Receiver" => /`Receiver`.*/,
               "Rbsight::Assertions" => %r{^```ruby\nrequire "rbsight/minitest".*?^```}m,
               "Rbsight::Matchers" => %r{^```ruby\n[^`]*require "rbsight/rspec".*?^```}m }.freeze
  # These start a recording, or need Rails or JRuby.
  ACTIVE = %r{/(?:agent|auto|continuous|whole_process|periods|main|unprof|railtie|jruby|hook_classes)\.rb\z}
  LISTING = <<~'RUBY'
    gem "minitest", "~> 5.0"
    %w[rake rbsight rbsight/profile rbsight/ruby_prof].each { require _1 }
    ARGV.each { require _1 }
    usual = %i[tables from_tables from_document unpack] # marked "@api private"
    usual += %i[[] inspect keyword_init? members new pretty_print to_h to_s]
    pending = [["Rbsight", Rbsight]]
    pending.each do |name, value|
      next puts name unless value.is_a?(Module)

      own = [value.singleton_methods(false), value.public_instance_methods(false)]
            .map { (_1 - usual).grep_v(/=\z/).sort }
      puts [name, *own.first.map { ".#{_1}" }, *own.last].join(" ")
      value.constants(false).each { pending << ["#{name}::#{_1}", value.const_get(_1)] }
    end
  RUBY

  def test_nothing_else_is_public_once_every_file_is_loaded
    files = Dir[File.join(Workspace::LIB, "rbsight/**/*.rb")].grep_v(ACTIVE)
    listed = assert_success(workspace.ruby(write("listing.rb", LISTING), *files)).out

    assert_equal entries(PUBLIC), entries(listed)
  end

  def test_the_manual_names_each_method_where_it_describes_its_owner
    pages = %w[api call-sites web].map { File.join(Workspace::ROOT, "docs/#{_1}.md") }
    manual = pages.map { File.read(_1, encoding: "UTF-8") }.join

    entries(PUBLIC).each do |name, methods|
      passage = manual.scan(PASSAGES.fetch(name) { /`(?:Rbsight::)?#{name.delete_prefix("Rbsight::")}`/ }).join
      code = passage.scan(/^```ruby.*?^```|`[^`\n]+`/m).join(" ").scan(/\w+\??/)

      refute_empty code, name
      assert_empty methods.map { _1.delete_prefix(".") } - code - ["call"], name
    end
  end

  private

  def entries(text) = text.split(/^(?=Rbsight)/).to_h { _1.split.then { |name, *methods| [name, methods.sort] } }
end
