# frozen_string_literal: true

# RDoc's Markdown parser, for `rake bench:diff`. The rule for a paragraph's text does EXTRA_PERCENT more work.
#
#   rdoc.rb EXTRA_PERCENT
require_relative "../workloads/markdown"

EXTRA = Integer(ARGV.fetch(0))

# RDoc::Markdown#_Inlines, which for some of its calls first parses the same text in vain.
module Rereading
  def _Inlines # rubocop:disable Naming/MethodName
    @owed = (@owed || 0) + EXTRA
    while @owed >= 100
      @owed -= 100
      start = pos
      remembered = @memoizations
      @memoizations = Hash.new { |all, rule| all[rule] = {} }
      super
      @memoizations = remembered
      self.pos = start
    end
    super
  end
end
RDoc::Markdown.prepend(Rereading)
workload
