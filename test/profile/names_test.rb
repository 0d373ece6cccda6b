# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/samples"

class ReportNamesTest < TestCase
  include Samples

  TEMPLATE = "app/views/shop/_user.html.erb"
  TOPS = [["main", "gc_mark", 30, "<main>@app.rb > <top (required)>@geo.rb:2 > (GC marking)"],
          ["main", "running", 20, "<main>@app.rb > <top (required)>@flags.rb:1"],
          ["main", "running", 10, "<main>@app.rb > eval in <compiled>@config.ru:1"]].freeze
  METHODS = ["Foo#[]", "Foo#[]=", "Foo#|", "Foo#+", "Foo#*", "Foo#**", "Foo#valid?", "Foo#validate", "#<Foo>.bar",
             "(anonymous class)#bar", "A::B#<=>", "Foo#test_(it", "Foo#a\eb", "Foo#größe?"].freeze

  def test_a_template_is_one_method_whatever_process_compiled_it
    merged = Rbsight::Profile.merge(rendering("__123_456"), rendering("___987_654"))
    totals = json(merged).functions.to_h { [_1["name"], _1["total_ns"] / MS] }

    assert_equal({ TEMPLATE => 60, "block in #{TEMPLATE}" => 40, "Array#each" => 40 }, totals)
    assert_equal "#{TEMPLATE} #{20 * MS}\n", text(merged, :folded).lines.first
    assert_equal 3, text(merged, :tree).scan(/\d% /).size
    assert_includes text(merged, :tree, focus: TEMPLATE), "block in #{TEMPLATE}"
  end

  def test_other_kinds_of_template
    { "Tilt::CompiledTemplates#__tilt_1720@site/views/index.haml" => "views/index.haml",
      "eval in Page#render@site/templates/page.erb" => "templates/page.erb",
      "(anonymous class)#_page_erb__1_2@gem/app/views/page.erb" => "lib/app/views/page.erb",
      "Foo#_bar__1@foo.rb" => "Foo#_bar__1" }.each do |frame, name|
      assert_equal [name], json(samples([["main", "running", 1, frame]])).names
    end
  end

  def test_a_real_erb_template
    write("views/list.erb", "<% 3.times do |i| %><%= i %><% end %>")
    profile = profile_of(<<~RUBY, mode: :trace)
      require "erb"
      ERB.new(File.read("views/list.erb")).tap { _1.filename = "views/list.erb" }.def_method(Object, "list", "views/list.erb")
      list
    RUBY

    assert_equal 1, json(profile).calls("views/list.erb")
  end

  def test_code_outside_methods_comes_with_its_file
    profile = samples(TOPS)

    assert_includes text(profile, :flat), "GC time was triggered by <top (required)> /srv/geo.rb 100.0%."
    %i[folded speedscope firefox].product(%w[geo.rb flags.rb]) do |format, file|
      assert_match(%r{required\)(>|&gt;|\\u003[eE]) /srv/#{file}}, text(profile, format), format)
    end
    %i[callgrind dot].each { assert_includes text(profile, _1), "/srv/flags.rb" }
    assert_includes text(profile, :folded), "<main>;eval in <compiled> /srv/config.ru "
    %i[flat tree graph].each { assert_match(/geo\.rb:1$/, with_env("COLUMNS" => "56") { text(profile, _1) }) }
  end

  def test_focus_and_ignore_take_names_as_reports_print_them
    profile = samples(METHODS.map { ["main", "running", 1, "#{_1}@foo.rb"] })
    METHODS.each do |name|
      printed = name.sub("\e") { "\\e" }

      assert_equal [name], json(profile, focus: printed).names
      assert_equal (METHODS - [name]).sort, json(profile, ignore: printed).names.sort
    end
    ["B#<=>", "…:B#<=>", "A::B#<=>  /srv/foo.rb:1"].each { assert_equal ["A::B#<=>"], json(profile, focus: _1).names }
    assert_equal %w[Foo#valid? Foo#validate], json(profile, focus: "^Foo#val.*").names
    assert_equal METHODS.size, json(profile, ignore: "Bar#[]").names.size
  end

  def test_focus_tells_top_levels_apart_by_their_file
    assert_equal 20, json(samples(TOPS), focus: "<top (required)> flags.rb")["samples"]
  end

  def test_a_folded_line_ends_in_one_number
    rows = ["A#returns 404", "A#takes 1.5", "A#is 2 fast"].map { ["main", "running", 1, "#{_1}@a.rb"] }

    assert_equal ['A#returns\x20404', 'A#takes\x201.5', "A#is 2 fast"].map { "#{_1} #{MS}\n" }.join,
                 text(samples(rows), :folded)
  end

  private

  def rendering(numbers)
    name = "(anonymous class)#_app_views_shop__user_html_erb#{numbers}@app/#{TEMPLATE}"
    samples([["main", "running", 10, name], ["main", "running", 20, "#{name} > Array#each > block in #{name}"]])
  end
end
