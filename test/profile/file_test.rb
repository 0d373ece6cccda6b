# frozen_string_literal: true

require "pathname"
require_relative "../test_helper"
require_relative "../support/documents"

class ProfileFileTest < TestCase
  include Documents

  def test_a_recording_reads_the_same_after_saving_and_loading
    profile = Rbsight.profile(mode: :trace) { Rbsight.label(job: "é") { Thread.new { [3, 1].sort }.join } }
    profile.save(path("profile.rbsight"))

    %i[flat graph tree json].each { assert_equal text(profile, _1, limit: 0), text(saved, _1, limit: 0) }
    assert_predicate saved, :frozen?
    assert_equal File.binread(path("profile.rbsight")), File.binread(path("b").tap { saved.save(_1) })
  end

  def test_saving_replaces_the_file_whole_and_leaves_nothing_else
    File.open(write("profile.rbsight", "old")) do |reader|
      shop.save(Pathname(path("profile.rbsight")))

      assert_equal "old", reader.read
    end
    assert_equal %w[built.rbsight profile.rbsight], workspace.files
    assert_raises(Errno::ENOENT) { shop.save(path("missing/profile.rbsight")) }
  end

  def test_every_truncation
    assert_equal "is empty", fault_of("")
    assert_equal ["is truncated: the end of the profile is missing"],
                 (1...bytes.size).map { fault_of(bytes[0, _1]) }.uniq
  end

  def test_foreign_files
    ["{}", Marshal.dump([1] * 50), "\x1F\x8B\b#{"\0" * 50}"].each do |contents|
      assert_equal "is not an rbsight profile", fault_of(contents)
    end
  end

  def test_a_newer_format
    newer = bytes.dup.tap { _1.setbyte(8, 99) }

    assert_match(/\Ahas format version 99, .* upgrade rbsight\z/, fault_of(newer))
  end

  def test_any_flipped_bit_or_added_byte_is_noticed
    bytes.size.times { |at| fault_of(bytes.dup.tap { _1.setbyte(at, _1.getbyte(at) ^ (1 << (at % 8))) }) }

    assert_match "is damaged", fault_of("#{bytes}x")
  end

  def test_missing_or_mistyped_tables
    document.each_key do |table|
      assert_match "is damaged", fault_of(Native.encode(document.except(table)))
      [1, "text", [1], { "a" => [] }].each { assert_match "is damaged", fault_with(table => _1) }
    end
  end

  def test_references_to_rows_that_do_not_exist
    [[:frames, "function", 99], [:stacks, "frame", -1], [:stacks, "parent", 0], [:stacks, "parent", -2],
     [:measurements, "stack", 99], [:measurements, "context", 4], [:measurements, "time", -1]].each do |table, name, id|
      columns = document[table]
      changed = columns.merge(name => column([id, *columns[name].to_a.drop(1)]))

      assert_equal "is damaged: its #{table} are malformed", fault_with(table => changed)
    end
    assert_match "its contexts", fault_with(contexts: [{ thread: 9, labels: {} }] * 4)
    assert_match "its frames", fault_with(frames: document[:frames].merge("line" => column([0])))
  end

  def test_unknown_fields_are_ignored
    extended = document.merge(weather: ["fine"], functions: document[:functions].map { _1.merge(colour: "red") })

    assert_equal text(shop, :json), text(profile_with(extended), :json)
  end

  def test_the_command_gives_one_line
    write("cut.rbsight", bytes[0, 50])
    write("notes.txt", "some notes")

    assert_refused rbsight("report", "cut.rbsight"), /cut.rbsight is truncated/
    assert_refused rbsight("merge", "-o", "all.rbsight", "notes.txt"), /notes.txt is not an rbsight profile/
    assert_refused rbsight("report"), /No such file.*profile.rbsight/
    assert_refused rbsight("report", "."), /directory/
  end

  private

  def bytes = @bytes ||= Native.encode(document).b
  def fault_with(changes) = fault_of(Native.encode(document.merge(changes)))

  def fault_of(contents)
    file = write("bad.rbsight", contents)
    message = assert_raises(Rbsight::FormatError) { Rbsight::Profile.load(file) }.message

    assert_match(/\A#{Regexp.escape(file)} .+\z/, message)
    message.delete_prefix("#{file} ")
  end
end
