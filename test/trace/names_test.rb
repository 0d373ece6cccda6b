# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

class TraceNamesTest < TestCase
  include Tracing

  def test_methods_are_named_by_owner_and_original_name
    profile = profile_of(<<~RUBY, mode: :trace)
      module Shop
        module Priced; def price = 1; end
        class Item
          include Priced
          attr_accessor :size
          def self.build = new
          def title = 1
          alias heading title
          define_method(:made) { 1 }
        end
        class Book < Item; end
      end
      def top = 1
      book = Shop::Book.build
      book.price; book.heading; book.title; book.made; book.size = 1; book.size; top
      def book.own = 1
      book.own
      Class.new { def nameless = 1 }.new.nameless
      late = Class.new { def early = 1 }
      late.new.early
      Late = late
    RUBY

    assert_calls({ "Shop::Priced#price" => 1, "Shop::Item.build" => 1, "Shop::Item#title" => 2, "Shop::Item#made" => 1,
                   "Shop::Item#size=" => 1, "Shop::Item#size" => 1, "Object#top" => 1, "#<Shop::Book>.own" => 1,
                   "(anonymous class)#nameless" => 1, "Late#early" => 1 }, profile)
  end

  def test_ruby_methods_have_a_place_and_c_methods_none
    report = json(trace { Work.nap(0) })

    assert_equal ["ruby", *Work.method(:nap).source_location.first(2)],
                 report.function("Work.nap").values_at("kind", "file", "line")
    assert_equal ["c", nil, nil], report.function("Kernel#sleep").values_at("kind", "file", "line")
  end

  def test_a_relative_script_gets_an_absolute_path_despite_chdir
    write("app/run.rb", "def work = 1\nDir.chdir('/')\nwork\n")
    assert_success rbsight("record", "--mode", "trace", "app/run.rb")

    assert_equal path("app/run.rb"), json(saved).function("Object#work")["file"]
  end

  def test_a_redefined_method_has_a_row_for_each_definition
    report = json(profile_of("def work = 1\nwork\ndef work = 2\nwork; work\n", mode: :trace))
    rows = report.functions.select { _1["name"] == "Object#work" }

    assert_equal [[1, 1], [3, 2]], rows.map { _1.values_at("line", "calls") }.sort
  end

  def test_names_in_any_encoding_become_utf8
    profile = profile_of(<<~'RUBY', mode: :trace)
      ["caf\u00E9".encode("ISO-8859-1"), "\u732B".encode("Shift_JIS"), "raw\xFF".b].each do |name|
        Object.define_method(name) { 1 }
        send(name)
      end
    RUBY

    assert_calls({ "Object#café" => 1, "Object#猫" => 1, "Object#raw\\xFF" => 1 }, profile)
  end

  def test_classes_and_singleton_objects_are_not_kept_alive
    result = record(<<~RUBY, mode: :trace)
      class Base; end
      class Guest; end
      1000.times do
        Class.new(Base) { def visit = 1 }.new.visit
        guest = Guest.new
        def guest.greet = 1
        guest.greet
      end
      3.times { GC.start }
      puts Base.subclasses.size, ObjectSpace.each_object(Guest).count
    RUBY

    assert_operator assert_success(result).out.split.map(&:to_i).max, :<, 100
    assert_calls({ "(anonymous class)#visit" => 1000, "#<Guest>.greet" => 1000 }, saved)
  end

  def test_a_collected_method_does_not_lend_its_name_to_a_new_one
    profile = profile_of(<<~'RUBY', mode: :trace)
      300.times do |i|
        Class.new { class_eval("def m#{i} = 1") }.new.send("m#{i}")
        GC.start if i % 30 == 0
      end
    RUBY

    assert_calls (0...300).to_h { ["(anonymous class)#m#{_1}", 1] }, profile
  end
end
