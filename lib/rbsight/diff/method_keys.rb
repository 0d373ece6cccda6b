# frozen_string_literal: true

module Rbsight
  module Diff
    # Says which functions of several profiles are the same method. Lines, versions and folders all move, so a method
    # goes by its name. Code that has no name of its own, such as a file's top level, also goes by the end of its path.
    class MethodKeys
      NAMELESS = /<top \(required\)>|<main>|\(anonymous |<class:|<module:|singleton class/
      # What differs from run to run: addresses, the numbers of a compiled template, and a C compiler's clones.
      UNSTABLE = /0x\h{6,}|(?<=[a-z])_{2,3}\d+_\d+\z|(?:\.(?:isra|part|constprop|lto_priv|cold)(?:\.\d+)?)+\z/
      GEM_VERSION = %r{-(?:\d[^/]*|\h{12})(?=/)}

      # The id of each function, by profile; and for each id its function in the last profile that has one.
      attr_reader :ids, :functions

      def initialize(function_lists)
        places = function_lists.map { places_of(_1) }
        @lengths = telling_lengths(places)
        @scripts = script_names(places)
        @functions = []
        numbers = {}
        @ids = function_lists.zip(places).map do |functions, in_profile|
          ids = in_profile.map { |name, path| numbers[key_of(name, path)] ||= numbers.size }
          ids.zip(functions).reverse_each { |id, function| @functions[id] = function }
          Column.from(ids)
        end
      end

      private

      # [name, the parts of its path] for each function.
      def places_of(functions)
        own_files = functions.filter_map(&:file)
                             .uniq.select { _1.start_with?("/") && Model::SourcePath.origin(_1) == :app }
        root = common_folder(own_files)
        functions.map do |function|
          name = function.name.gsub(UNSTABLE, "")
          [name, NAMELESS.match?(name) ? path_of(function.file.to_s, root) : []]
        end
      end

      def common_folder(files)
        first = files.min.to_s.split("/")
        last = files.max.to_s.split("/")
        shared = (0...(first.size - 1)).take_while { first[_1] == last[_1] }
        "#{first.first(shared.size).join("/")}/"
      end

      # A library's path is known from its root, so it stays in one part.
      def path_of(file, root)
        return file.delete_prefix(root).split("/") if Model::SourcePath.origin(file) == :app

        [Model::SourcePath.short(file).sub(GEM_VERSION, "")]
      end

      def key_of(name, path)
        @scripts.include?(name) ? [name] : [name, *path.last(@lengths[[name, path.last]])]
      end

      # Two scripts that are compared as before.rb and after.rb have the same <main>. With Bootsnap, every file has one.
      def script_names(places)
        mains = places.map { |in_profile| in_profile.uniq.map(&:first).grep(/<main>/).tally }
        mains.flat_map(&:keys).uniq.select { |name| mains.all? { _1.fetch(name, 0) <= 1 } }
      end

      # For each name and file name, how many parts of a path tell such files apart in every profile.
      def telling_lengths(places)
        places.each_with_object(Hash.new(1)) do |in_profile, lengths|
          in_profile.uniq.group_by { |name, path| [name, path.last] }.each do |key, alike|
            paths = alike.map(&:last)
            lengths[key] += 1 until paths.uniq { _1.last(lengths[key]) }.size == paths.size
          end
        end
      end
    end
  end
end
