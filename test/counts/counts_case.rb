# frozen_string_literal: true

require_relative "../sample/sample_case"

class CountsCase < SampleCase
  # A test for the interpreter, and one for each JIT, which compiles at once.
  def self.on_each_tier(name, &test)
    define_method(:"test_#{name}") { instance_exec([], &test) }
    define_method(:"test_#{name}_with_yjit") { instance_exec([*yjit, "--yjit-call-threshold=2"], &test) }
    define_method(:"test_#{name}_with_zjit") { instance_exec([*zjit, "--zjit-call-threshold=2"], &test) }
  end

  def counted(source, *flags, **options) = sampled(source, "--calls", *flags, **options)

  # Runs a program that loads rbsight and sets `profile`.
  def profile_from(source, *flags, **options)
    assert_success ruby("#{source}\nprofile.save('profile.rbsight')", "-W0", "-rrbsight", *flags, **options)
    saved
  end

  # Of the methods of Object that have any.
  def calls_in(profile, **filters)
    json(profile, **filters).functions.select { _1["calls"] && _1["name"].start_with?("Object#") }
                            .to_h { [_1["name"].delete_prefix("Object#").to_sym, _1["calls"]] }
  end
end
