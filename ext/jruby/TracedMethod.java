package org.jruby.internal.rbsight;

import org.jruby.RubyModule;
import org.jruby.internal.runtime.methods.DelegatingDynamicMethod;
import org.jruby.internal.runtime.methods.DynamicMethod;
import org.jruby.internal.runtime.methods.NativeCallMethod;
import org.jruby.runtime.Block;
import org.jruby.runtime.ThreadContext;
import org.jruby.runtime.builtin.IRubyObject;

/** A method whose calls are recorded. JRuby has an entry for each number of arguments, with and without a block. */
class TracedMethod extends DelegatingDynamicMethod implements NativeCallMethod {
    final Recording recording;
    private final String id;
    private Function function;

    TracedMethod(Recording recording, String id, DynamicMethod method) {
        super(method);
        this.recording = recording;
        this.id = id;
    }

    /** Returns the caller's node. Most methods that are looked up are never called, so naming waits until now. */
    Node enter(Shadow shadow, IRubyObject self) {
        shadow.settle();
        if (function == null) {
            function = recording.functions.of(id, delegate);
            shadow.skip();
        }
        return shadow.push(function);
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject a) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, a);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject a, IRubyObject b) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, a, b);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject a, IRubyObject b, IRubyObject c) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, a, b, c);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject[] args) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, args);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            Block block) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, block);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject a, Block block) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, a, block);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject a, IRubyObject b, Block block) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, a, b, block);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject a, IRubyObject b, IRubyObject c, Block block) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return delegate.call(context, self, owner, name, a, b, c, block);
        } finally {
            shadow.popTo(caller);
        }
    }

    @Override
    public IRubyObject call(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject[] args, Block block) {
        Shadow shadow = recording.shadowOf(context);
        Node caller = enter(shadow, self);
        try {
            return callWithList(context, self, owner, name, args, block);
        } finally {
            shadow.popTo(caller);
        }
    }

    /** The entry that `super` uses. */
    IRubyObject callWithList(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject[] args, Block block) {
        return delegate.call(context, self, owner, name, args, block);
    }

    /** A copy goes into a method table, and is wrapped when it is looked up there. */
    @Override
    public DynamicMethod dup() {
        return delegate.dup();
    }

    @Override
    public RubyModule getDefinedClass() {
        return delegate.getDefinedClass();
    }

    @Override
    public void setDefinedClass(RubyModule definedClass) {
        delegate.setDefinedClass(definedClass);
    }

    @Override
    public void setRuby2Keywords() {
        delegate.setRuby2Keywords();
    }

    /**
     * JRuby reads this to learn whether the method takes keywords or needs its caller's frame. Code compiled with
     * invokedynamic also reads it, to call the Java method directly, and so must not see it.
     */
    @Override
    public NativeCall getNativeCall() {
        if (!(delegate instanceof NativeCallMethod)) return null;

        StackWalker.StackFrame reader = StackWalker.getInstance().walk(frames -> frames.skip(1).findFirst()).get();
        boolean binds = reader.getClassName().contains(".indy.") && reader.getMethodName().endsWith("NativeHandle")
                || reader.getClassName().endsWith(".JavaBootstrap");
        return binds ? null : ((NativeCallMethod) delegate).getNativeCall();
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void setNativeCall(Class target, String name, Class result, Class[] types, boolean statik, boolean java) {
        ((NativeCallMethod) delegate).setNativeCall(target, name, result, types, statik, java);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void setNativeCall(Class target, String name, Class result, Class[] types, boolean statik) {
        ((NativeCallMethod) delegate).setNativeCall(target, name, result, types, statik);
    }
}
