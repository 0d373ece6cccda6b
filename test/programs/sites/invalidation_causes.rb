# Each way to invalidate a cache, blamed on its own line with the name that it hit.
# mode: sites
require "ostruct"
module Mixin; end

class Host
  def kept = 1
end

class Quiet
  def self.method_added(_) = nil
end

class Polite
  def self.method_added(_) = super
end

def churn
  object, plain, extended = Array.new(3) { Host.new }
  Host.class_eval { def fresh = 1 } # invalidation: cause=method_definition name=fresh count=20
  Host.alias_method(:twin, :kept) # invalidation: cause=method_definition name=twin count=20
  Host.attr_reader(:read) # invalidation: cause=method_definition name=read count=20
  Host.remove_method(:fresh) # invalidation: cause=method_removal name=fresh count=20
  Host.undef_method(:twin) # invalidation: cause=method_removal name=twin count=20
  Host.send(:private, :kept) # invalidation: cause=visibility name=kept count=20
  Host.send(:public, :kept) # invalidation: cause=visibility name=kept count=20
  def object.own = 1 # invalidation: cause=singleton_method name=own count=20
  plain.singleton_class # invalidation: cause=singleton_class name=Host count=20
  extended.extend(Mixin) # invalidation: cause=extend name=Mixin count=20
  Class.new.include(Mixin) # invalidation: cause=include name=Mixin count=20
  Class.new.prepend(Mixin) # invalidation: cause=prepend name=Mixin count=20
  Module.new { refine(Host) {} } # invalidation: cause=refinement name=Host count=20
  Host.const_set(:LIMIT, 1) # invalidation: cause=constant_set name=LIMIT count=20
  Host.send(:remove_const, :LIMIT) # invalidation: cause=constant_removal name=LIMIT count=20
  Host.class_variable_set(:@@all, 1) # invalidation: cause=class_variable name=@@all count=20
  Host.remove_class_variable(:@@all) # invalidation: cause=class_variable name=@@all count=20
  Quiet.define_method(:hushed) { 1 } # invalidation: cause=method_definition name=hushed count=20
  Polite.define_method(:passed) { 1 } # invalidation: cause=method_definition name=passed count=20
  OpenStruct.new(key: 1) # invalidation: cause=singleton_method name=key count=40
end

20.times { churn }
