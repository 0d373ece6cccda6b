# frozen_string_literal: true

require_relative "../test_helper"
require_relative "examples"

# The manual says nothing of pages, commands, flags or constants that are not there.
class ManualTest < TestCase
  PAGES = Examples::PAGES

  def test_every_link_leads_somewhere
    links = PAGES.flat_map { |page, text| text.scan(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/).map { [page, *_1] } }
    broken = links.reject do |page, file, anchor|
      target = file.empty? ? page : File.expand_path(file, File.dirname(page))
      anchor ? anchors(PAGES.fetch(target, "")).include?(anchor) : File.exist?(target)
    end

    assert_operator links.size, :>, 20
    assert_empty broken
  end

  def test_the_readme_lists_every_page
    readme = PAGES.fetch(File.join(Workspace::ROOT, "README.md"))

    assert_empty(PAGES.keys.grep(%r{/docs/[^/]+\z}).reject { readme.include?("(docs/#{File.basename(_1)})") })
  end

  def test_every_example_uses_flags_that_its_command_has
    code = Examples.all.map(&:text).join("\n")
    examples = code.scan(/^(?:bundle exec )?rbsight ([a-z-]+) (.*?)(?: -- .*| [#|&].*)?$/)
    unknown = examples.select { _2.include?("--") }.group_by(&:first).flat_map do |command, uses|
      help = assert_success(rbsight(command, "--help")).out
      (uses.join(" ").scan(/ (--[a-z-]+)/).flatten.uniq - help.scan(/--[a-z-]+/)).map { "#{command} #{_1}" }
    end

    assert_operator examples.size, :>, 20
    assert_empty unknown
  end

  def test_every_excuse_for_not_running_an_example_is_needed
    assert_empty Examples::NOT_RUN.keys - Examples.all.map(&:excuse)
  end

  def test_the_tutorial_shows_the_whole_of_its_script
    script = File.read(File.join(Workspace::ROOT, "docs/examples/signups.rb"))

    assert_includes PAGES.fetch(File.join(Workspace::ROOT, "docs/tutorial.md")), "```ruby\n#{script}```"
  end

  def test_the_call_site_guide
    example = File.read(File.join(Workspace::ROOT, "docs/examples/invoices.rb")).gsub("200_000", "2_000")
    blamed = json(profile_of(example, mode: :sites))["invalidations"].first

    assert_equal [15, "extend", "Billable", 2000], blamed.values_at("line", "cause", "name", "count")
  end

  private

  def anchors(text) = text.scan(/^#+ (.*)/).flatten.map { _1.downcase.delete("^a-z0-9 _-").tr(" ", "-") }
end
