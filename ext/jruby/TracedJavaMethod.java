package org.jruby.internal.rbsight;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Map;
import org.jruby.RubyClass;
import org.jruby.RubyModule;
import org.jruby.internal.runtime.methods.DynamicMethod;
import org.jruby.ir.runtime.IRRuntimeHelpers;
import org.jruby.java.invokers.InstanceMethodInvoker;
import org.jruby.java.proxies.JavaProxy;
import org.jruby.javasupport.proxy.ReifiedJavaProxy;
import org.jruby.runtime.Block;
import org.jruby.runtime.Helpers;
import org.jruby.runtime.ThreadContext;
import org.jruby.runtime.builtin.IRubyObject;

/**
 * An instance method of a Java class. IRRuntimeHelpers.instanceSuper knows these by their class, and calls them past
 * a Ruby subclass's override. It does not know the wrapper, which must do the same or recurse for ever.
 */
final class TracedJavaMethod extends TracedMethod {
    private static final MethodHandle CALL_SUPER = findCallSuper();
    private static final int OWN_FRAMES = 3;

    private Map.Entry<Class<?>, Function> lastCalled = Map.entry(void.class, Function.TRUNCATED);

    TracedJavaMethod(Recording recording, String id, DynamicMethod method) {
        super(recording, id, method);
    }

    /** JRuby binds a method in the first class to declare it, so AbstractMap#put would stand for HashMap's. */
    @Override
    Node enter(Shadow shadow, IRubyObject self) {
        Object receiver = self instanceof JavaProxy ? ((JavaProxy) self).getObject() : null;
        if (receiver == null) return super.enter(shadow, self);

        shadow.settle();
        Map.Entry<Class<?>, Function> called = lastCalled;
        if (called.getKey() != receiver.getClass()) {
            called = Map.entry(receiver.getClass(), recording.functions.ofJava(receiver.getClass(), delegate));
            lastCalled = called;
            shadow.skip();
        }
        return shadow.push(called.getValue());
    }

    @Override
    IRubyObject callWithList(ThreadContext context, IRubyObject self, RubyModule owner, String name,
            IRubyObject[] args, Block block) {
        boolean subclassed = self instanceof JavaProxy && ((JavaProxy) self).getObject() instanceof ReifiedJavaProxy;
        if (!subclassed || !isCalledBySuper()) return delegate.call(context, self, owner, name, args, block);

        try {
            return (IRubyObject) CALL_SUPER.invoke(context, self, name, lastOverrider(self, name), args, delegate);
        } catch (Throwable thrown) {
            Helpers.throwException(thrown);
            return null;
        }
    }

    private static boolean isCalledBySuper() {
        return StackWalker.getInstance().walk(frames -> frames.skip(OWN_FRAMES).limit(1).anyMatch(frame ->
                frame.getMethodName().equals("instanceSuper")
                        && frame.getClassName().equals(IRRuntimeHelpers.class.getName())));
    }

    /** The class whose `super` this is. */
    private RubyClass lastOverrider(IRubyObject self, String name) {
        RubyClass last = self.getMetaClass();
        for (RubyClass each = last; each != null; each = each.getSuperClass()) {
            DynamicMethod own = each.getMethodLocation().getMethods().get(name);
            if (own != null && own.getRealMethod() == delegate) break;
            if (own != null && !each.isIncluded() && !each.isPrepended()) last = each;
        }
        return last;
    }

    private static MethodHandle findCallSuper() {
        try {
            Method method = IRRuntimeHelpers.class.getDeclaredMethod("javaProxySuper", ThreadContext.class,
                    JavaProxy.class, String.class, RubyClass.class, IRubyObject[].class, InstanceMethodInvoker.class);
            method.setAccessible(true);
            return MethodHandles.lookup().unreflect(method);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JRuby has no IRRuntimeHelpers.javaProxySuper", e);
        }
    }
}
