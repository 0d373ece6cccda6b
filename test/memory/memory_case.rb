# frozen_string_literal: true

require_relative "../test_helper"

class MemoryCase < TestCase
  JITS = [[], *%w[yjit zjit].filter_map do |jit|
    flags = ["--#{jit}", "--#{jit}-call-threshold=2"]
    flags if system(*Workspace::BARE_RUBY, *flags, "-e", "exit RUBY_DESCRIPTION.include?('JIT')", err: File::NULL)
  end].freeze
  AMOUNTS = %w[bytes allocations retained_bytes retained_objects].freeze

  def run_recorded(source, *flags, ruby_flags: [])
    assert_success rbsight("record", "--quiet", "--mode", "memory", *flags, "--", *Workspace::BARE_RUBY, *ruby_flags,
                           write("program.rb", source))
  end

  def recorded(...) = run_recorded(...).then { saved }
  def profile(**options, &) = Rbsight.profile(mode: :memory, **options, &)
  def ruby_from?(version) = Gem::Version.new(RUBY_VERSION) >= Gem::Version.new(version)

  # One amount by the values of a key, without those that have none of it.
  def by(key, profile, amount = "allocations", **filters)
    json(profile, by: key, **filters)["by"].to_h { _1.values_at("value", "total_#{amount}") }.reject { |_, n| n.zero? }
  end

  # [allocated, retained]
  def objects_of(name, profile, **filters)
    %w[allocations retained_objects].map { by(:class, profile, _1, **filters).fetch(name.to_s, 0) }
  end
end
