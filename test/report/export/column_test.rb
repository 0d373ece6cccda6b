# frozen_string_literal: true

require_relative "../../test_helper"

class ColumnTest < TestCase
  def column(*values) = Native::Column.from(values)

  def test_order_is_stable = assert_equal([3, 1, 0, 2], column(5, 0, 5, -2**62).order.to_a)
  def test_running_sums = assert_equal([1, -1, 4], column(1, -2, 5).running_sums.to_a)
  def test_at_least = assert_equal([0, 1, 1], column(-3, 2, 7).at_least(2).to_a)
  def test_choose = assert_equal([9, 5, 6], column(0, -1, 2).choose(column(4, 5, 6), 9).to_a)
  def test_dividing_by_zero_gives_zero = assert_equal([3, 0], (column(7, 7) / column(2, 0)).to_a)

  def test_common_stacks
    parents = column(-1, 0, 1, 1, 0, -1)
    assert_equal [1, 0, 1, 3, -1, -1], parents.common_stacks(column(2, 3, 1, 3, 5, -1), column(3, 4, 2, 3, 2, 4)).to_a
    assert_raises(IndexError) { parents.common_stacks(column(6), column(0)) }
  end

  def test_a_share_does_not_overflow
    assert_equal [2**61, 3, 0], column(2**62, 10, 10).share(column(2**40, 1, 0), column(2**41, 3, 5)).to_a
  end
end
