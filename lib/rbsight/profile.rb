# frozen_string_literal: true

require_relative "../rbsight"
require_relative "profile/tables"
require_relative "profile/reader"
require_relative "report/units"

module Rbsight
  # What was recorded, in any mode, fresh or loaded. It is frozen; #filter and .merge return new ones.
  # Each method loads what it needs, so that stopping a recording does not wait for the reports' code.
  class Profile
    class << self
      def load(path)
        from_document(Native.decode(read(path)))
      rescue FormatError => e
        raise FormatError, "#{path} #{e.message}", cause: nil
      rescue NoMemoryError
        raise Error, "there is not enough memory to read #{path}", cause: nil
      end

      # One profile of all the processes in these, which must share their mode and measure.
      def merge(*profiles)
        profiles = profiles.flatten
        raise ArgumentError, "there is no profile to merge" if profiles.empty?
        raise TypeError, "Profile.merge takes profiles; Profile.load reads one" unless profiles.all?(Profile)

        Recording::OutsideTrap.run { require_relative "profile/merger" }
        profiles.one? ? profiles.first : new(Model::Merger.new(profiles.map(&:tables)).merge)
      end

      # @api private
      def from_tables(tables) = new(tables)

      # @api private
      def from_document(document) = new(Model::Reader.new(document).tables)

      private

      # A foreign file is refused by its first bytes, however large it is.
      def read(path)
        File.open(path, "rb") do |file|
          start = file.read(8) or raise FormatError, "is empty"
          start == "RBSIGHT\0" ? start + file.read : start
        end
      end
    end
    private_class_method :new

    # @api private
    attr_reader :tables

    def initialize(tables)
      @tables = tables
      freeze
    end

    def mode = tables.mode
    def measure = tables.measure
    def duration_ns = tables.duration_ns
    def losses = tables.losses
    def node_count = tables.parents.size

    # After a recording in sites mode, its CallSite values; else empty.
    def sites
      Recording::OutsideTrap.run do
        require_relative "call_sites/site_list"
        CallSites::SiteList.new(tables).with_columns
      end
    end

    def save(path)
      Native.hold_signals { Native.replace_file(path, Native.encode(tables.to_document)) }
      self
    end

    # Takes process:, thread:, label:, state:, class_name:, focus:, ignore:, hide_gems:, from:, to:, slower_than:,
    # raw_times: and measure:.
    def filter(**filters)
      Recording::OutsideTrap.run do
        require_relative "profile/filter"
        Profile.from_tables(Model::Filter.new(**filters).apply(tables))
      end
    end

    # Takes the filters, and by:, min_percent:, sort:, limit:, idle:, timeline:, target: and uncalled:.
    # Without a format, writes the mode's usual report.
    def report(format = nil, io = $stdout, **options)
      raise TypeError, "a report goes to an IO, such as $stdout or an open File" unless output?(io)

      Recording::OutsideTrap.run do
        require_relative "report/formats"
        Report.write(tables, format, io, **options)
      end
      io
    end

    def inspect = "#<#{self.class} #{mode} of #{measure}, #{Report::Units.duration(duration_ns)}, #{node_count} nodes>"

    private

    # A Pathname has #write too, which would replace the file at each call.
    def output?(io) = io.respond_to?(:write) && !io.respond_to?(:cleanpath)
  end
end
