# frozen_string_literal: true

module RubyProf
  # Times are in seconds, or in objects when allocations are measured.
  class Measurement
    attr_accessor :total_time, :self_time, :wait_time, :called

    def initialize(total_time, self_time, wait_time, called)
      @total_time = Float(total_time)
      @self_time = Float(self_time)
      @wait_time = Float(wait_time)
      @called = called
    end

    def children_time = [total_time - self_time - wait_time, 0.0].max

    def merge!(other) = add(other, nested: false)
    def to_s = "c: #{called}, tt: #{total_time}, st: #{self_time}"
    def inspect = "#<#{self.class} #{self}>"

    private

    # The total of a nested call is already in that of the call around it.
    def add(other, nested:)
      @total_time += other.total_time unless nested
      @self_time += other.self_time
      @wait_time += other.wait_time
      @called += other.called
      self
    end
  end

  # The figures that methods and call trees have alike.
  module Measured
    include Comparable

    def called = measurement.called
    def total_time = measurement.total_time
    def self_time = measurement.self_time
    def wait_time = measurement.wait_time
    def children_time = measurement.children_time
  end
  private_constant :Measured
end
