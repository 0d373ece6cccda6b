# frozen_string_literal: true

require "zlib"
require_relative "format"
require_relative "protobuf"

module Rbsight
  module Report
    module Export
      # pprof's profile.proto, gzipped.
      class Pprof < Format
        LINES = true
        # The usual level takes twice as long on stacks, for a file that is 15% smaller.
        COMPRESSION = 5
        # The type and unit of each metric but time. The names for memory are those of Go, which servers know.
        TYPES = { "samples" => %w[samples count], "calls" => %w[calls count], "cycles" => %w[cycles count],
                  "allocations" => %w[alloc_objects count], "bytes" => %w[alloc_space bytes],
                  "retained_objects" => %w[inuse_objects count], "retained_bytes" => %w[inuse_space bytes],
                  "site_calls" => %w[calls count], "misses" => %w[misses count],
                  "invalidations" => %w[invalidations count] }.freeze
        FIELDS = {
          profile: { sample_type: 1, sample: 2, mapping: 3, location: 4, function: 5, string_table: 6, time_nanos: 9,
                     duration_nanos: 10, period_type: 11, period: 12, comment: 13, default_sample_type: 14 },
          value_type: { type: 1, unit: 2 },
          sample: { location_id: 1, value: 2, label: 3 },
          label: { key: 1, str: 2, num: 3 },
          mapping: { id: 1, filename: 5, has_functions: 7, has_filenames: 8, has_line_numbers: 9 },
          location: { id: 1, mapping_id: 2, line: 4 },
          line: { function_id: 1, line: 2 },
          function: { id: 1, name: 2, filename: 4, start_line: 5 }
        }.freeze

        def write(io)
          refuse_groups("it carries every label, for `go tool pprof -tagroot KEY`")
          super
        end

        private

        def reshape(paths) = shorten(super(paths.with_sites))

        def write_body
          @strings = { "" => 0 }
          bytes = encode(:profile, **header)
          [samples, locations, functions].each { _1.write(bytes) }
          bytes << encode(:profile, string_table: @strings.keys)
          self << Output.undated(Zlib.gzip(bytes, level: COMPRESSION))
        end

        def string(text) = @strings[text] ||= @strings.size
        def number(message, name) = FIELDS.fetch(message).fetch(name)
        def encode(message, **fields) = Protobuf.message(fields.transform_keys { number(message, _1) })
        def numbers(message, **columns) = columns.map { |name, column| Protobuf.numbers(number(message, name), column) }
        def nested(message, name, *parts) = Protobuf.nested(number(message, name), *parts)

        def metrics
          wanted = ["samples", "calls", "site_calls", "misses", *tables.amounts]
          ([*TYPES.keys, "time"] | wanted) & wanted & tables.metrics
        end

        def type(metric)
          TYPES.fetch(metric) { [metric == "time" ? tables.measure.name : metric, tables.unit(metric)] }
        end

        def value_type(metric) = encode(:value_type, type: string(type(metric).first), unit: string(type(metric).last))

        # Servers make it a part of the profile's type, and know memory by Go's.
        def period_type
          return value_type(amount) unless tables.metric?("retained_bytes")

          encode(:value_type, type: string("space"), unit: string("bytes"))
        end

        # The mapping says that the names are final, or pprof would look for a binary to find them in.
        def header
          { sample_type: metrics.map { value_type(_1) }, default_sample_type: string(type(amount).first),
            time_nanos: tables.processes.map(&:started_at_ns).min || 0, duration_nanos: tables.duration_ns,
            period_type: period_type, period: tables.detail("interval_ns").max || 1,
            comment: [title, *losses].map { string(Terminal.safe(_1)) },
            mapping: encode(:mapping, id: 1, filename: string("ruby"), has_functions: 1, has_filenames: 1,
                                      has_line_numbers: 1) }
        end

        def samples
          rows = paths.sums(metrics)
          ids = Array.new(tables.frames.fetch("line").size) { Protobuf.varint(_1 + 1) }
          stack = Rows.stack(:leaf_first, rows.fetch("stack"), tables.stacks, ids)
          Rows.new(nested(:profile, :sample, nested(:sample, :location_id, stack),
                          nested(:sample, :value, metrics.map { Rows.varint(rows.fetch(_1)) }), labels(rows)))
        end

        # A context that was filtered out leaves none of its labels in the file.
        def labels(rows)
          contexts = rows.fetch("group")
          ids, firsts = contexts.number_pairs(contexts)
          Rows.text(ids, contexts.take(firsts).to_a.map { encode(:sample, label: labels_of(tables.contexts[_1])) })
        end

        # The pid is a number, so that servers do not start a series for each process.
        def labels_of(context)
          thread = tables.threads[context.thread]
          built_in = { "thread" => thread.name, "pid" => tables.processes[thread.process].pid,
                       "state" => context.state, "tier" => context.tier, "class" => context.class_name }
          built_in.compact.merge(context.labels).map do |key, value|
            encode(:label, key: string(key), **(value.is_a?(Integer) ? { num: value } : { str: string(value) }))
          end
        end

        def locations
          lines = tables.frames.fetch("line")
          line = numbers(:line, function_id: tables.frames.fetch("function") + 1, line: lines)
          Rows.new(nested(:profile, :location, numbers(:location, id: Column.ids(lines.size) + 1),
                          encode(:location, mapping_id: 1), nested(:location, :line, line)))
        end

        # With a system name equal to the name, pprof would take Foo::Bar#<=> for C++ and cut it.
        def functions
          all = tables.functions
          columns = { id: [*1..all.size], name: all.map { string(_1.name) }, start_line: all.map { _1.line || 0 },
                      filename: all.map { string(file_of(_1).to_s) } }
          Rows.new(nested(:profile, :function, numbers(:function, **columns.transform_values { Column.from(_1) })))
        end
      end
    end
  end
end
