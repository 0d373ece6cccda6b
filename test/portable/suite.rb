# frozen_string_literal: true

require_relative "../test_helper"

# Loads tests of the usual suite on a build with --enable-portable, without the tagged ones.
module PortableSuite
  def self.load(pattern)
    raise "this is no portable build" if TestCase::Native.job_control? || !TestCase::Native.layout_faults[:frames]

    Dir[File.expand_path("../#{pattern}_test.rb", __dir__)].each { require _1 }
    Minitest::Runnable.runnables.grep(Tags).each { |tests| tests.remove_method(*tests.tags.keys) }
  end
end
