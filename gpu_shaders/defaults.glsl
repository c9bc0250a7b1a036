/* What a surface does unless it has a MyVert or a MyFrag of its own. */

vec4 MyDefaultVert()
{
  return MyProjMat * (MyViewMat * (MyXformMat * vec4(MyPosition, 1.0)));
}

vec4 MyDefaultFrag()
{
#if defined(SN_NORMALS)
  vec3 normal = MyNormal;
#  if defined(SN_MODEL)
  normal = (MyXformMat * vec4(normal, 0.0)).xyz;
#  elif defined(SN_INVERSE_TRANSPOSE)
  normal = MyNormalMat * normal;
#  endif
#  if defined(SN_VIEW) && !defined(SN_NONE)
  normal = sn_to_view(normal);
#  endif
  return vec4(sn_unit(normal) * 0.5 + 0.5, sn_material.color.a * MyColor.a);
#elif defined(SN_UNLIT)
  return MySurface() * MyColor;
#else
  return MyLit(MySurface() * MyColor);
#endif
}
