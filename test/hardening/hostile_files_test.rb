# frozen_string_literal: true

require "zlib"
require_relative "../test_helper"
require_relative "../../lib/rbsight/profile"
require_relative "../../lib/rbsight/report/formats"

# Files that no recording makes.
class HostileFilesTest < TestCase
  FIXTURES = Dir[File.expand_path("../fixtures/*.rbsight", __dir__)].freeze
  FORMATS = Rbsight.const_get(:Report)::FORMATS.keys.freeze
  NUMBERS = [-1, 0, 1, 2, 1000, 2**31, 2**62, (2**63) - 1].freeze
  TEXTS = ["", "vm", "native", "running", "jit", "lookup", "\e[2J<b>", "/"].freeze
  CHANGES = Integer(ENV.fetch("CHANGES", 150))
  MEMORY_CAP = 950 << 20

  # Whatever is changed in a document, reading and reporting either work or raise rbsight's own error.
  def test_changed_documents
    random = Random.new(Integer(ENV.fetch("SEED_OF_CHANGES", 1)))
    documents = FIXTURES.map { Native.decode(File.binread(_1)) }
    outcomes = Array.new(CHANGES) { outcome(changed(documents.sample(random:), random), FORMATS.sample(3, random:)) }

    assert_equal %i[read refused], outcomes.uniq.sort_by(&:to_s)
  end

  def test_a_column_that_claims_more_than_there_is
    assert_refused_under_cap file_of("\x07\x05\x01a\x08#{"\xFF" * 8}\x0F".b), /is damaged/
  end

  def test_a_header_that_claims_more_than_the_limit
    assert_refused_under_cap file_of("\x07\x00".b, size: (2**30) + 1), /may hold 1 GiB/
  end

  def test_a_small_file_of_a_huge_column
    count = 150_000_000
    varint = count.digits(128).then { |*low, high| [*low.map { _1 | 128 }, high].pack("C*") }

    assert_refused_under_cap file_of("\x07\x05\x01a\x08".b + varint, "\0", count + 1), /would take over 1 GiB/
  end

  def test_a_small_file_of_very_many_rows
    assert_refused_under_cap file_of("\x07\x05\x01a\x06".b, "\x07\x00", 10_000_000), /would take over 1 GiB/
  end

  def test_a_file_within_the_limits_but_not_within_the_memory
    assert_refused_under_cap file_of("\x07".b, "\0", 1_000_000_000), /not enough memory/
  end

  private

  def outcome(document, formats)
    profile = Rbsight::Profile.load(write("changed.rbsight", Native.encode(document)))
    formats.each do |format|
      text(profile, format)
    rescue Rbsight::Error
      next
    rescue StandardError => e
      return "#{format}: #{e.class} at #{e.backtrace.grep(%r{/lib/rbsight/}).first}: #{e.message[0, 100]}"
    end
    :read
  rescue Rbsight::FormatError
    :refused
  end

  def changed(value, random)
    case value
    when Hash, Array then changed_member(value, random)
    when Native::Column then Native::Column.from(changed_member(value.to_a, random).grep(Integer))
    when Integer then NUMBERS.sample(random:)
    when String then TEXTS.sample(random:)
    else !value
    end
  end

  def changed_member(members, random)
    return members.class.new if members.empty? || random.rand(25).zero?

    key = members.is_a?(Hash) ? members.keys.sample(random:) : random.rand(members.size)
    members.dup.tap { _1[key] = random.rand(15).zero? ? nil : changed(members[key], random) }
  end

  # A file whose document is `start` and then `pattern` so many times, as LZ4 says that in few bytes.
  def file_of(start, pattern = "", times = 0, size: start.size + (pattern.size * times))
    literals = start + pattern.b
    repeated = (pattern.size * (times - 1)) - 4 - 15
    match = times.zero? ? "" : "#{[pattern.size].pack("v")}#{"\xFF".b * (repeated / 255)}#{(repeated % 255).chr}\0".b
    packed = [(literals.size << 4) | (times.zero? ? 0 : 15)].pack("C") + literals + match
    write("hostile.rbsight", ["RBSIGHT", 1, Zlib.crc32(packed), size, packed.size].pack("a8VVQ<Q<") + packed)
  end

  def assert_refused_under_cap(file, pattern)
    cap = "Process.setrlimit(:AS, #{MEMORY_CAP}); load ARGV.shift"
    result = workspace.run(*Workspace::BARE_RUBY, "-e", cap, Workspace::RBSIGHT.last, "report", file)

    assert_refused result, pattern
  end
end
