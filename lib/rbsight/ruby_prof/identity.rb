# frozen_string_literal: true

module RubyProf
  # A method's name in ruby-prof's parts, and its place. `label` is the name that rbsight gives it.
  class Identity
    CLASS_SINGLETON = 2
    MODULE_SINGLETON = 4
    OBJECT_SINGLETON = 8
    OTHER_SINGLETON = 16
    PREFIXES = { CLASS_SINGLETON => "Class", MODULE_SINGLETON => "Module", OBJECT_SINGLETON => "Object" }.freeze
    BLOCK = "block in "
    LABEL = /\A(#<.*?>|[^#.]+)([#.])(.+)\z/m
    # Programs override these.
    NAME = Module.instance_method(:name)
    METHOD = Module.instance_method(:instance_method)
    INSPECT = Module.instance_method(:to_s)

    class << self
      # A block is the method in which it is written.
      def of_function(function)
        label = function.name.delete_prefix(BLOCK)
        owner, separator, name = LABEL.match(label)&.captures
        klass_name, flags = separator == "." ? singleton(owner.to_s) : [owner || label, 0]
        lines = function.line&.then { _1..(function.last_line || _1) }
        new(klass_name, name&.to_sym, flags, label:, file: function.file, lines:)
      end

      def of_method(owner, name)
        method = find(owner, name)
        file, line = method&.source_location
        klass_name, flags = owner.singleton_class? ? singleton(attached_name(owner)) : [name_of(owner), 0]
        name = method.original_name if method && owner.equal?(method.owner)
        new(klass_name, name.to_sym, flags, file:, lines: line && (line..line))
      end

      def global(label, file = nil, line = nil) = new("[global]", nil, 0, label:, file:, lines: line && (line..line))

      private

      def find(owner, name)
        METHOD.bind_call(owner, name)
      rescue NameError
        nil
      end

      def name_of(owner) = NAME.bind_call(owner) || "(anonymous #{owner.is_a?(Class) ? "class" : "module"})"

      # Ruby 3.1 has no Class#attached_object, but Module#to_s shows it.
      def attached_name(owner)
        shown = INSPECT.bind_call(owner).delete_prefix("#<Class:").delete_suffix(">")
        shown.sub(/\A#<(Class|Module):0x\h+>\z/) { "(anonymous #{Regexp.last_match(1).to_s.downcase})" }
             .sub(/:0x\h+>\z/, ">")
      end

      def singleton(owner)
        case owner
        when "main" then ["Object", OBJECT_SINGLETON]
        when /\A#<(?:Class|refinement):/ then [owner, OTHER_SINGLETON]
        when /\A#</ then [owner[2...-1].to_s, OBJECT_SINGLETON]
        else [owner, module?(owner) ? MODULE_SINGLETON : CLASS_SINGLETON]
        end
      end

      # Loads nothing and calls no const_missing.
      def module?(name)
        found = name.split("::").reduce(Object) do |scope, part|
          break unless scope.is_a?(Module) && scope.const_defined?(part, false) && !scope.autoload?(part, false)

          scope.const_get(part, false)
        end
        found.is_a?(Module) && !found.is_a?(Class)
      rescue NameError
        name == "(anonymous module)"
      end
    end

    attr_reader :klass_name, :method_name, :klass_flags, :label, :file, :lines, :key

    def initialize(klass_name, method_name, klass_flags, label: nil, file: nil, lines: nil)
      @klass_name = klass_name
      @method_name = method_name
      @klass_flags = klass_flags
      @label = label || full_name
      @file = file
      @lines = lines
      # Owners without a name are told apart by where their methods stand.
      nameless = klass_flags == OBJECT_SINGLETON || klass_name.start_with?("(anonymous")
      @key = (nameless && file ? "#{full_name} #{File.basename(file)}:#{line}" : full_name).freeze
    end

    def line = lines&.begin || 0

    def full_name
      prefix = PREFIXES[klass_flags]
      "#{prefix ? "<#{prefix}::#{klass_name}>" : klass_name}##{method_name}"
    end
  end
  private_constant :Identity
end
