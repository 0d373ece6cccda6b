# frozen_string_literal: true

module Rbsight
  module Report
    # A finding in words: what happened, and the usual remedy.
    class Advice
      SITE_REMEDIES = {
        "polymorphism" => "Group the receivers by class, give each common class its own call site, or pass one class.",
        "singleton" => "Give these objects no singleton class: use a subclass or a wrapper in place of extend, " \
                       "`def object.name` or OpenStruct.",
        "invalidation" => "Stop redefining the method while the program runs; an invalidation names the line.",
        "method_missing" => "Define the method, with define_method the first time if its name is not known ahead."
      }.freeze
      # What was done, with %s for the name that it hit, and the remedy.
      CHANGES = {
        "method_definition" => ["Defined the method %s", "Define it once at boot, and keep what varies in a variable."],
        "method_removal" => ["Removed the method %s", "Leave it defined, and switch its behaviour with a variable."],
        "visibility" => ["Changed the visibility of %s", "Set it once, where the method is defined."],
        "singleton_method" => ["Defined the singleton method %s",
                               "Use a class with that method, a Struct or a Hash. OpenStruct does this for each key."],
        "singleton_class" => ["Made a singleton class for an instance of %s", "Keep per-object data in variables."],
        "include" => ["Included %s", "Include it once at boot, and reuse the class."],
        "prepend" => ["Prepended %s", "Prepend it once at boot, and reuse the class."],
        "extend" => ["Extended an object with %s", "Include it in a subclass, or wrap the object."],
        "refinement" => ["Defined or activated a refinement for %s", "Do it once, at the top of a file."],
        "constant_set" => ["Set the constant %s", "Keep a changing value in a variable: each change empties every " \
                                                  "cache of that name."],
        "constant_removal" => ["Removed the constant %s", "Keep a changing value in a variable."],
        "class_variable" => ["Added or removed the class variable %s",
                             "Set it once at boot, or use an instance variable."]
      }.freeze
      NAMED = 3

      def self.for_change(blame)
        names = "#{blame.names.keys.first(NAMED).join(", ")}#{" and others" if blame.names.size > NAMED}"
        done = CHANGES.fetch(blame.cause, ["#{blame.cause}: %s"]).first.sub("%s") { names }
        "#{done}, #{blame.times == 1 ? "once" : "#{Units.count(blame.times)} times"}."
      end

      def self.classes_of(site)
        names = site.receivers.map { _1.singleton ? "singletons of #{_1.class_name}" : _1.class_name }.uniq
        count = Units.plural(site.classes, "class", "classes")
        count = "more than #{CallSites::SiteList::WAYS} classes" if site.classes > CallSites::SiteList::WAYS
        "#{count} (#{names.first(NAMED).join(", ")}#{", …" if names.size > NAMED})"
      end

      def initialize(finding)
        @kind = finding.kind
        @subject = finding.subject
      end

      def cause
        case @kind
        when :site then "`#{@subject.name}` missed its cache in #{Units.count(@subject.misses)} of " \
                        "#{Units.plural(@subject.calls, "call")}, #{miss_reason}."
        when :invalidation then Advice.for_change(@subject)
        else shapes_cause
        end
      end

      def remedy
        case @kind
        when :site then SITE_REMEDIES.fetch(@subject.cause)
        when :invalidation then CHANGES.fetch(@subject.cause, ["Do it once at boot."]).last
        else "Set every instance variable in initialize, always in the same order."
        end
      end

      private

      def miss_reason
        case @subject.cause
        when "polymorphism" then "as it keeps switching between #{Advice.classes_of(@subject)}"
        when "singleton" then "as each receiver had a new singleton class of #{@subject.receivers.first&.class_name}"
        when "invalidation" then "as the method was redefined or overridden in between"
        else "as it goes to method_missing, which is never cached"
        end
      end

      def shapes_cause
        changes = Units.plural(@subject.changes, "call")
        if @subject.too_complex
          return "#{@subject.class_name} became too complex for shapes: in #{changes} its variables had no cache."
        end

        shapes =
          @subject.shapes > CallSites::SiteList::WAYS ? "more than #{CallSites::SiteList::WAYS}" : @subject.shapes
        "Instance variables are read from #{shapes} shapes, of #{@subject.class_name} for one; " \
          "the shape changed in #{changes}."
      end
    end
  end
end
